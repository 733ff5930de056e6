/*
 * symbols: finds the right file for a recorded one, and names its addresses.
 *
 * The caller owns the pd_symbols, which owns every image. Files are opened when first asked for
 * and shared between inputs by build-id. Two pd_symbols share nothing.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/symbols/options.h"
#include "debuginfo/symbols/reach.h"
#include "model/mapping.h"

#include <libelf.h>

struct pd_image;
struct pd_symbols;

/* Fails if a file or folder named in the options cannot be used. */
bool pd_symbols_new(struct pd_symbols **made, const struct pd_symbol_options *options,
		    struct pd_names *names, struct pd_diag *diag);
void pd_symbols_free(struct pd_symbols *symbols);
PD_DEFINE_AUTO(pd_symbols)

/*
 * Searches, so remember the answer. Never NULL: an image that was not found names nothing.
 * `time` is that of a sample in the mapping, or PD_NO_TIME. `jitdump` is its process's, or NULL.
 */
struct pd_image *pd_symbols_open(struct pd_symbols *symbols, const struct pd_mapping *mapping,
				 const struct pd_file *jitdump, const struct pd_origin *origin,
				 uint64_t time);

enum pd_trust {
	PD_CHECKED, /* or vouched for by an option */
	PD_UNCHECKED,
	PD_MISMATCHED,
	PD_MISSING,
};

/* In JIT code, look-ups can change these two, so ask last. */
enum pd_trust pd_image_trust(const struct pd_image *image);
/* Why its addresses may have no name or an unchecked one, and what would mend that. Or "". */
const char *pd_image_advice(const struct pd_image *image);

struct pd_naming {
	pd_name symbol; /* or PD_UNKNOWN */
	struct pd_reach reach;
	bool is_checked;
};

/* The function that holds a run-time address. */
struct pd_naming pd_image_symbol(struct pd_image *image, const struct pd_mapping *mapping,
				 uint64_t address, uint64_t time);
/* JIT code is replaced in place, so its names hold only for their time and cannot be cached. */
bool pd_image_changes_over_time(const struct pd_image *image);

/* For DWARF. The address that the ELF file and its debug file give to a run-time one. */
bool pd_image_elf_address(const struct pd_image *image, const struct pd_mapping *mapping,
			  uint64_t address, uint64_t *elf_address);
/* Borrowed, or NULL: the file that holds the code and .eh_frame, and the one with .debug_*. */
Elf *pd_image_code(struct pd_image *image);
Elf *pd_image_debug(struct pd_image *image);
/* The dwz file that the debug file refers to, checked by build-id. Borrowed, or NULL. */
Elf *pd_image_debug_supplement(struct pd_image *image);
/* A linkage name as the options want it shown. */
pd_name pd_symbols_demangle(struct pd_symbols *symbols, const char *linkage_name);
