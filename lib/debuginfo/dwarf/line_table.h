/*
 * line_table: the file and line of each address in one DWARF line table. It borrows the file.
 *
 * libdw keeps every column of every row and sorts them all, which takes several times the time and
 * memory. Rows are already in order within each sequence.
 */
#pragma once

#include "debuginfo/dwarf/line_header.h"

struct pd_file_line {
	uint32_t file;
	uint32_t line; /* 0 if it is not known */
};

/* A row holds up to the address of the next. */
struct pd_line_table {
	struct pd_line_header header;
	struct pd_slim addresses, files, lines;
	struct pd_slim_count last_found;
};

/* An unreadable table has no files and no rows. */
struct pd_line_table *pd_line_table_new(struct pd_dwarf_file *dwarf, uint64_t offset);
void pd_line_table_free(struct pd_line_table *table);

struct pd_file_line pd_line_table_find(struct pd_line_table *table, uint64_t address);
