/*
 * elf_symbols: fills symbol tables from ELF files, using the files' own addresses.
 *
 * Malformed entries are skipped. The caller finishes the table.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "debuginfo/symbols/symtab.h"

/* Both .symtab and .dynsym. A kernel module's addresses count from the start of its code. */
void pd_add_elf_symbols(struct pd_symtab *table, const struct pd_elf_file *binary);
/* Adds a stub for each PLT entry. `symbols` must be finished. It names the targets of IFUNCs. */
void pd_add_plt_stubs(struct pd_symtab *table, const struct pd_elf_file *binary,
		      const struct pd_symtab *symbols);
/* The code that signal handlers return to, found by its instructions. */
void pd_add_signal_returns(struct pd_symtab *table, const struct pd_elf_file *binary);
/* Adds the functions in a Go program's own table. Does nothing for other files. */
void pd_add_go_functions(struct pd_symtab *table, const struct pd_elf_file *binary);
/* A nameless symbol for each function in .eh_frame, unless one of `named` stands for all of it. */
void pd_add_function_starts(struct pd_symtab *table, const struct pd_elf_file *binary,
			    const struct pd_symtab *named);
