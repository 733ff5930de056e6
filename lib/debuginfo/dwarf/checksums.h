/*
 * checksums: the MD5 sums of source files in a DWARF 5 line table, which libdw passes over.
 */
#pragma once

#include "debuginfo/files/dwarf_file.h"

/* Of a file in the table at that offset. Borrowed; empty if it has none, or the table is damaged.
 */
struct pd_text pd_checksum_in_line_table(const struct pd_dwarf_file *dwarf, uint64_t offset,
					 uint64_t file);
