/*
 * rule_sources: makes a rule for cfi.c, from a row of libdw's table or from well-known code.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "debuginfo/unwind/rule.h"

#include <elfutils/libdw.h>

/* Each is false if it has no rule to give. */
bool pd_rule_from_row(union pd_rule_buffer *draft, const struct pd_arch *arch, Dwarf_Frame *row);
/* For the stubs that linkers, start-up files and the kernel leave out of the table. */
bool pd_rule_for_stub(union pd_rule_buffer *draft, const struct pd_arch *arch,
		      const struct pd_elf_file *code, uint64_t address);
