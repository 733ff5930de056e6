/*
 * debug_info: the source line and the inlined calls at an address of one ELF file.
 *
 * They come from DWARF or, for Go code that has none, from the program's own table.
 * A compilation unit is parsed when an address in it is first asked for. To get both, ask for calls
 * before lines, or a large file is read twice. The caller owns the pd_debug_info, which borrows the
 * finder and the files.
 */
#pragma once

#include "base/buf.h"
#include "base/names.h"
#include "debuginfo/dwarf/die_ranges.h"
#include "debuginfo/dwarf/dwarf_file.h"
#include "debuginfo/files/find.h"

struct pd_debug_info;

/* A call that the compiler replaced with the function's body. */
struct pd_inlined_call {
	uint32_t outer;      /* the enclosing inlined call, or PD_NO_CALL */
	pd_name shown;       /* PD_NONE at first; the caller may set it */
	pd_name site;        /* likewise */
	bool has_first_line; /* likewise, with the next */
	uint32_t first_line;
};

#define PD_NO_CALL PD_NO_DIE

/*
 * Call it after pd_find_dwarf. If `finder` is NULL, split DWARF is not searched for. It takes over
 * `ahead`, which is NULL or is of the files' debug file.
 */
struct pd_debug_info *pd_debug_info_new(const struct pd_finder *finder,
					const struct pd_found *files, struct pd_dwarf_file *ahead);
void pd_debug_info_free(struct pd_debug_info *info);
PD_DEFINE_AUTO(pd_debug_info)

bool pd_debug_info_is_empty(struct pd_debug_info *info);

/* Appends FILE:LINE, for the innermost inlined function, if it is known. */
bool pd_debug_info_line(struct pd_debug_info *info, uint64_t address, struct pd_buf *out);

/* The MD5 sum of a source file of the code at the address. Borrowed; empty if none was kept. */
struct pd_text pd_debug_info_checksum(struct pd_debug_info *info, uint64_t address,
				      struct pd_text path);

/* The number of the innermost call at the address, or PD_NO_CALL. */
uint32_t pd_debug_info_innermost(struct pd_debug_info *info, uint64_t address);
/* Borrowed until the next look-up by address. */
struct pd_inlined_call *pd_debug_info_call(struct pd_debug_info *info, uint32_t number);
/* The name of the inlined function, or "". Borrowed until the next question. Slow. */
const char *pd_debug_info_callee(struct pd_debug_info *info, uint32_t number, bool *is_mangled);
/* Appends FILE:LINE of the call, in the function that it was inlined into, if it is known. */
bool pd_debug_info_call_site(struct pd_debug_info *info, uint32_t number, struct pd_buf *out);

/* The line at which a function's definition starts, or 0. Use the second for inlined functions. */
uint32_t pd_debug_info_first_line(struct pd_debug_info *info, uint64_t address);
uint32_t pd_debug_info_callee_first_line(struct pd_debug_info *info, uint32_t number);

/* A file of split DWARF that has changed while it was being read, or NULL. */
struct pd_elf_file *pd_debug_info_changed_split(struct pd_debug_info *info);
