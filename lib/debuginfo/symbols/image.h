/*
 * image: what the parts of this folder share behind symbols.h.
 */
#pragma once

#include "debuginfo/symbols/build.h"
#include "debuginfo/symbols/host.h"
#include "debuginfo/symbols/kallsyms.h"
#include "debuginfo/symbols/symbols.h"

/* Where the names of one recorded file come from, and how far they can be believed. */
struct pd_image {
	struct pd_symbols *symbols;
	struct pd_build *build;
	struct pd_symtab *table; /* a part of kallsyms */
	struct pd_jit *jit;      /* owned */
	const char *advice;      /* never freed before `symbols` */
	uint64_t shift;          /* from a run-time address in the kernel to the table's */
	enum pd_file_kind kind;
	enum pd_trust trust;
};

struct pd_symbols {
	struct pd_names *names;
	struct pd_diag *diag;
	struct pd_finder *finder;
	struct pd_host host;
	struct pd_build *given_vmlinux;
	struct pd_kallsyms *given_kallsyms;

	/* Each vector is numbered by the keys before it. */
	struct pd_keyset build_keys;
	PD_VEC(struct pd_build *) builds;
	struct pd_keyset kallsyms_paths;
	PD_VEC(struct pd_kallsyms *) kallsyms; /* NULL: it could not be read */
	struct pd_keyset image_keys;
	PD_VEC(struct pd_image *) images;
	struct pd_keyset advice;
};

/* Sets the image's trust and advice. */
void pd_image_judge(struct pd_image *image, enum pd_trust trust, const char *format, ...)
	PD_PRINTF(3);

/* These fill in an image whose `symbols` and `kind` are set. */
void pd_open_elf_image(struct pd_image *image, const struct pd_file *file,
		       const struct pd_origin *origin, uint64_t time);
void pd_open_kernel_image(struct pd_image *image, const struct pd_file *file,
			  const struct pd_origin *origin);
void pd_open_module_image(struct pd_image *image, const struct pd_mapping *mapping,
			  const struct pd_origin *origin);
void pd_open_jit_image(struct pd_image *image, const struct pd_file *file,
		       const struct pd_file *jitdump, const struct pd_origin *origin);

struct pd_naming pd_jit_name(struct pd_image *image, uint64_t address, uint64_t time);
void pd_jit_free(struct pd_jit *jit);
/* Whether a module's lines of kallsyms lie where it was loaded. */
bool pd_module_table_fits(const struct pd_symtab *table, const struct pd_mapping *mapping);
