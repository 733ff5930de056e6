/*
 * module: finds the Go runtime's description of a program, which points to its tables.
 *
 * Looking for .gopclntab is not enough: external linkers merge that section into others, and it
 * says neither where the code starts nor where the inlined calls are. Searching for the table's
 * first bytes is unsafe, because a program may contain another program as data.
 */
#pragma once

#include "debuginfo/go/memory.h"

/* The Go release that introduced each layout. */
enum pd_go_version {
	PD_GO_1_2,
	PD_GO_1_16,
	PD_GO_1_18,
	PD_GO_1_20,
};

struct pd_go_module {
	uint64_t address;
	enum pd_go_version version;
	unsigned instruction_size;
	struct pd_text names, unit_files, file_names, values;
	uint64_t functions; /* the address that the index counts from */
	uint64_t index;     /* the address of a start and an offset for each function, and an end */
	uint32_t count;
	uint64_t start, end; /* of the code */
};

/* A quick test that looks only at the sections. */
bool pd_may_be_go(const struct pd_elf_file *code);
bool pd_go_module_find(struct pd_memory *memory, struct pd_go_module *module);
