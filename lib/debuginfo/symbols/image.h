/*
 * image: the source of symbols and DWARF for one recorded file, and how far it can be trusted.
 * symbols.h opens and owns images.
 */
#pragma once

#include "debuginfo/dwarf/debug_info.h"
#include "debuginfo/files/this_host.h"
#include "debuginfo/symbols/elf_build.h"
#include "debuginfo/symbols/kallsyms.h"
#include "debuginfo/unwind/cfi.h"

enum pd_trust {
	PD_CHECKED, /* or trusted because of an option */
	PD_UNCHECKED,
	PD_MISMATCHED,
	PD_NOT_FOUND,
};

enum pd_image_use {
	PD_USE_NAMES,
	PD_USE_RULES,  /* for unwinding */
	PD_USE_SOURCE, /* lines and inlined calls */
	PD_USE_COUNT,
};

struct pd_image {
	struct pd_symbols *symbols;
	struct pd_elf_build *build;
	struct pd_symtab *table; /* a part of kallsyms */
	uint64_t shift;          /* from a run-time address in the kernel to the table's */
	enum pd_file_kind kind;
	enum pd_trust trust;
	const char *advice; /* never freed before `symbols` */

	/* Owned, and read when first asked for. */
	struct pd_cfi *cfi;
	struct pd_dwarf_file *dwarf_ahead; /* until `debug_info` takes it over */
	struct pd_debug_info *debug_info;

	uint64_t last_check[PD_USE_COUNT]; /* of its files */
	bool saw_change[PD_USE_COUNT];
};

struct pd_kallsyms_reading {
	char *path;
	struct pd_kallsyms *table; /* NULL if it is no regular file, or if `why` has failed */
	struct pd_diag why;
	struct pd_task task;
};

/* What all images share. */
struct pd_symbols {
	struct pd_names *names;
	struct pd_diag *diag;
	struct pd_finder *finder;
	struct pd_this_host host;
	struct pd_elf_build *given_vmlinux;
	struct pd_kallsyms *given_kallsyms;
	size_t pinned_size;    /* of the files that have been copied into memory */
	struct pd_buf srcline; /* scratch space */

	/* Each vector is indexed by the numbers of the keyset before it. */
	struct pd_keyset build_keys;
	PD_VEC(struct pd_elf_build *) builds;
	struct pd_keyset kallsyms_paths;
	PD_VEC(struct pd_kallsyms *) kallsyms; /* NULL: it could not be read */
	struct pd_kallsyms_reading kallsyms_ahead;
	struct pd_keyset image_keys;
	PD_VEC(struct pd_image *) images;
	struct pd_keyset advice;
};

/* Sets the image's trust and advice. */
void pd_image_judge(struct pd_image *image, enum pd_trust trust, const char *format, ...)
	PD_PRINTF(3);

/*
 * The image's files may be overwritten at any time. Call the first before reading them, and the
 * second before trusting what was read. False is final, and has already caused a warning.
 */
bool pd_image_may_be_read(struct pd_image *image, enum pd_image_use use);
bool pd_image_is_intact(struct pd_image *image, enum pd_image_use use);

/* Converts a run-time address to an address in the ELF file and its debug file. */
bool pd_image_elf_address(const struct pd_image *image, const struct pd_mapping *mapping,
			  uint64_t address, uint64_t *elf_address);
/* Call it only after pd_image_elf_address has succeeded for this image. */
struct pd_cfi *pd_image_cfi(struct pd_image *image);
/* Never NULL: with no file to read, it finds nothing. */
struct pd_debug_info *pd_image_debug_info(struct pd_image *image);
/* Says that this will be called later, so that other threads can prepare for it. */
void pd_image_expect_sources(struct pd_image *image);
/* A linkage name as the options want it shown. */
pd_name pd_image_demangle(const struct pd_image *image, const char *linkage_name);
