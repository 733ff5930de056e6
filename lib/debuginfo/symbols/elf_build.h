/*
 * elf_build: the files of one build of a program, library, module or kernel, and their symbols.
 *
 * Its tables are loaded by the first look-up that needs them. A zeroed struct is empty.
 */
#pragma once

#include "base/task.h"
#include "debuginfo/files/find.h"
#include "debuginfo/symbols/symtab.h"
#include "model/mapping.h"

struct pd_elf_build {
	struct pd_found files;
	bool demangles;
	bool has_unchecked_table; /* set when one is loaded, for the caller to clear */
	struct pd_symtab symbols, go_functions, stubs, function_starts;
	struct pd_symtab variables; /* all symbols that have a size */
	PD_VEC(GElf_Phdr) segments; /* those that are loaded */
	bool was_loaded_ahead, was_intact_then;
	struct pd_task loading; /* await it before any use of the tables or the files */
};

void pd_elf_build_free(struct pd_elf_build *build);
PD_DEFINE_AUTO(pd_elf_build)

/* Starts to load its symbols, and all its other tables too if it is stripped. */
void pd_elf_build_load_ahead(struct pd_elf_build *build, struct pd_crew *crew);
struct pd_symtab *pd_elf_build_symbols(struct pd_elf_build *build);
struct pd_symtab *pd_elf_build_go_functions(struct pd_elf_build *build);
/* Fills `variables` and `segments`. Call it once. */
void pd_elf_build_read_variables(struct pd_elf_build *build);
/* Converts a run-time address in a program, library or vdso to an address in its ELF files. */
bool pd_elf_build_address(const struct pd_elf_build *build, const struct pd_mapping *mapping,
			  uint64_t address, uint64_t *elf_address);
/* Describes the address by a symbol or Go function, else a PLT stub, else its function's start. */
void pd_elf_build_describe(struct pd_elf_build *build, uint64_t elf_address, struct pd_names *names,
			   struct pd_function *function);
/* The same from the tables that were loaded ahead, which must be intact. False if they lack it. */
bool pd_elf_build_recall(struct pd_elf_build *build, uint64_t elf_address, struct pd_names *names,
			 struct pd_function *function);
