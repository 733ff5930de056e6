/*
 * dwarf_file: a libdw handle on selected sections of an ELF file.
 *
 * libdw is given only those sections, already decompressed. Given the file itself, it would
 * decompress every section, skip those that use zstd, and open linked files without checking them.
 */
#pragma once

#include "base/task.h"
#include "debuginfo/files/elf_file.h"
#include "store/elf_section.h"

#include <elfutils/libdw.h>

enum pd_dwarf_section {
	PD_DEBUG_FRAME,
	PD_DEBUG_INFO,
	PD_DEBUG_ABBREV,
	PD_DEBUG_ADDR,
	PD_DEBUG_LINE,
	PD_DEBUG_LINE_STR,
	PD_DEBUG_RANGES,
	PD_DEBUG_RNGLISTS,
	PD_DEBUG_STR,
	PD_DEBUG_STR_OFFSETS,
	PD_DWARF_SECTIONS
};

struct pd_dwarf_ahead;

enum pd_dwarf_use {
	PD_FOR_UNWINDING, /* .debug_frame */
	PD_FOR_SOURCE,    /* the others */
};

/* A zeroed struct is closed. It borrows the ELF file. */
struct pd_dwarf_file {
	Dwarf *dwarf;
	Elf *shown;
	struct pd_section sections[PD_DWARF_SECTIONS];
};

/* The sections for source lines, which other threads decompress. It borrows the ELF file. */
struct pd_dwarf_ahead *pd_dwarf_ahead_new(const struct pd_elf_file *binary, struct pd_crew *crew);
/* Moves them into a file that is about to be opened on the same binary. */
void pd_dwarf_ahead_take(struct pd_dwarf_ahead *ahead, struct pd_dwarf_file *file);
void pd_dwarf_ahead_free(struct pd_dwarf_ahead *ahead);
PD_DEFINE_AUTO(pd_dwarf_ahead)

/* Gives `file->dwarf`, which may be NULL. Release it either way. */
Dwarf *pd_dwarf_file_open(struct pd_dwarf_file *file, const struct pd_elf_file *binary,
			  enum pd_dwarf_use use);
void pd_dwarf_file_release(struct pd_dwarf_file *file);

/* The DIE's own attribute, or NULL. */
static inline const char *pd_die_string(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}
