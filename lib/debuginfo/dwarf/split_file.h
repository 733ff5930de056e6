/*
 * split_file: finds the units in a .dwo file or a .dwp package.
 *
 * libdw cannot read a package before version 0.191, and cannot be told which .dwo file to open.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "store/elf_section.h"

/* One unit's share of each section, borrowed from the file. */
struct pd_split_parts {
	struct pd_cursor info; /* the wanted unit, perhaps among others */
	struct pd_text abbreviations, string_offsets, strings, range_lists;
};

/* Takes ownership of the ELF file. The caller owns the result. */
struct pd_split_file *pd_split_file_new(struct pd_elf_file *binary);
void pd_split_file_free(struct pd_split_file *file);
PD_DEFINE_AUTO(pd_split_file)
struct pd_elf_file *pd_split_file_binary(const struct pd_split_file *file);
/* Its ELF file if that has changed since it was opened, or NULL. `file` may be NULL. */
struct pd_elf_file *pd_split_file_changed(const struct pd_split_file *file);

/* Gives candidate `number` (from 0) for the unit with that id. False when there are no more. */
bool pd_split_file_parts(const struct pd_split_file *file, uint64_t id, size_t number,
			 struct pd_split_parts *parts);
