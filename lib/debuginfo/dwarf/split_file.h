/*
 * split_file: finds the units in a .dwo file or a .dwp package.
 */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* Takes ownership of the ELF file. The caller owns the result. */
struct pd_split_file *pd_split_file_new(struct pd_elf_file *binary);
void pd_split_file_free(struct pd_split_file *file);
PD_DEFINE_AUTO(pd_split_file)
struct pd_elf_file *pd_split_file_binary(const struct pd_split_file *file);
/* Its ELF file if that has changed since it was opened, or NULL. `file` may be NULL. */
struct pd_elf_file *pd_split_file_changed(const struct pd_split_file *file);

/* Opens the skeleton's unit, which borrows the file. False if it is not here. */
bool pd_split_file_unit(const struct pd_split_file *file, const struct pd_unit *skeleton,
			struct pd_unit *unit);
