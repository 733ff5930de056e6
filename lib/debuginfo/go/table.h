/*
 * table: reads the functions, lines and inlined calls that a Go program keeps for its own stack
 * traces (.gopclntab), which survive stripping. Inlined calls are read from Go 1.16 on.
 *
 * Texts are borrowed from the ELF file, and a NUL follows each.
 */
#pragma once

#include "debuginfo/files/elf_file.h"

struct pd_go_function {
	uint64_t start;
	uint32_t size;
	uint32_t name; /* an offset in pd_go_table_names */
};

struct pd_go_call {
	uint64_t key; /* identifies it; an enclosing call has a lower key */
	const char *callee;
	uint64_t site;       /* an address that has the caller's line, and lies in the caller */
	uint32_t first_line; /* of the callee; 0 before Go 1.20 */
};

/* NULL unless it is a Go program with a table that can be read. The caller owns it. */
struct pd_go_table *pd_go_table_new(const struct pd_elf_file *code);
void pd_go_table_free(struct pd_go_table *table);
PD_DEFINE_AUTO(pd_go_table)

struct pd_text pd_go_table_names(const struct pd_go_table *table);
/* In the order of their addresses. False past the last. */
bool pd_go_table_function(const struct pd_go_table *table, uint32_t index,
			  struct pd_go_function *function);
bool pd_go_table_line(const struct pd_go_table *table, uint64_t address, const char **file,
		      int *line);
/* The first line of the function at the address. 0 before Go 1.20. */
uint32_t pd_go_table_first_line(const struct pd_go_table *table, uint64_t address);
/* The innermost inlined call at the address, if any. */
bool pd_go_table_call(const struct pd_go_table *table, uint64_t address, struct pd_go_call *call);
