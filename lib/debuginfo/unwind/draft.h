/*
 * draft: a rule while it is made, from a row of libdw's table or from well-known code.
 */
#pragma once

#include "debuginfo/unwind/rule.h"

#include <elfutils/libdw.h>

union pd_draft {
	struct pd_rule rule;
	char room[sizeof(struct pd_rule) + PD_MAX_RULE_LENGTH * sizeof(struct pd_instruction)];
};

/* Each is false if it has no rule to give. */
bool pd_draft_from_row(union pd_draft *draft, const struct pd_arch *arch, Dwarf_Frame *row);
/* For the stubs that linkers, start-up files and the kernel leave without call-frame information.
 */
bool pd_draft_for_stub(union pd_draft *draft, const struct pd_arch *arch, Elf *code,
		       uint64_t address);

/* False if the draft is full. */
static inline bool pd_draft_add(union pd_draft *draft, unsigned code, unsigned reg,
				uint64_t operand)
{
	if (draft->rule.length == PD_MAX_RULE_LENGTH)
		return false;
	draft->rule.instructions[draft->rule.length++] =
		(struct pd_instruction){ .code = code, .reg = reg, .operand = operand };
	return true;
}
