/*
 * rule_sources: makes an unwinding rule from libdw's table or from well-known code.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "debuginfo/symbols/function.h"
#include "debuginfo/unwind/rule.h"

#include <elfutils/libdw.h>

/* Each is false if it has no rule to give. */

/* Do not cache by `valid->back`: libdw gives too early a start after DW_CFA_restore_state. */
bool pd_rule_from_table(union pd_rule_buffer *draft, const struct pd_arch *arch, Dwarf_CFI *table,
			uint64_t address, struct pd_valid_range *valid);
/* For the stubs that linkers, start-up files and the kernel leave out of the table. */
bool pd_rule_for_stub(union pd_rule_buffer *draft, const struct pd_arch *arch,
		      const struct pd_elf_file *code, uint64_t address);
