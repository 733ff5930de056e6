/*
 * checksums: reads the MD5 sums of source files from a DWARF 5 line table, which libdw ignores.
 */
#pragma once

#include "debuginfo/files/dwarf_file.h"

/* The sum of a file in the table at `offset`. Borrowed. Empty if it is absent or unreadable. */
struct pd_text pd_checksum_in_line_table(const struct pd_dwarf_file *dwarf, uint64_t offset,
					 uint64_t file);
