/*
 * line_table: the file and line of each address in one DWARF line table. It borrows the file.
 *
 * libdw keeps every column of every row and sorts them all, which takes several times the time and
 * memory. Rows are already in order within each sequence.
 */
#pragma once

#include "debuginfo/dwarf/die_ranges.h"
#include "debuginfo/dwarf/line_header.h"

struct pd_line_row {
	uint32_t offset; /* in its sequence; it holds up to that of the next row */
	uint32_t file;
	uint32_t line;
};

struct pd_line_table {
	struct pd_line_header header;
	PD_VEC(struct pd_line_row) rows;
	PD_VEC(struct pd_line_sequence) sequences;
	struct pd_die_ranges sequence_ranges;
};

/* An unreadable table has no files and no rows. */
struct pd_line_table *pd_line_table_new(struct pd_dwarf_file *dwarf, uint64_t offset);
void pd_line_table_free(struct pd_line_table *table);

/* NULL if no sequence covers the address. */
const struct pd_line_row *pd_line_table_find(const struct pd_line_table *table, uint64_t address);
