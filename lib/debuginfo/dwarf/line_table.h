/*
 * line_table: the file and line of each address in one DWARF line table. It borrows the sections.
 *
 * libdw keeps every column of every row and sorts them all, which takes several times the time and
 * memory. Rows are already in order within each sequence.
 */
#pragma once

#include "debuginfo/dwarf/die_ranges.h"
#include "debuginfo/dwarf/line_header.h"

struct pd_line_row {
	uint64_t address; /* it holds up to that of the next row */
	uint32_t file;
	uint32_t line;
};

struct pd_line_table {
	struct pd_line_header header;
	bool has_rows_read;
	PD_VEC(struct pd_line_row) rows;
	PD_VEC(size_t) sequence_ends; /* among the rows */
	struct pd_die_ranges sequences;
};

/* An unreadable table has no files and no rows. `supplement` may be closed. */
struct pd_line_table *pd_line_table_new(const struct pd_dwarf_file *dwarf,
					const struct pd_dwarf_file *supplement, uint64_t offset);
void pd_line_table_free(struct pd_line_table *table);

/* NULL if no sequence covers the address. */
const struct pd_line_row *pd_line_table_find(struct pd_line_table *table, uint64_t address);
