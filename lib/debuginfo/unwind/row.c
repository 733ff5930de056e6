#include "debuginfo/unwind/rule_sources.h"

#include <dwarf.h>

enum {
	JUMP_SIZE = 3
};

struct expression {
	Dwarf_Op *operations;
	size_t count;
};

/* A jump past the last operation ends the expression. */
static uint64_t jump_target(struct expression expression, const Dwarf_Op *jump)
{
	uint64_t offset = jump->offset + JUMP_SIZE + (int16_t)jump->number;
	size_t index = 0;

	while (index < expression.count && expression.operations[index].offset != offset)
		index++;
	return index;
}

static bool add_operation(union pd_rule_buffer *draft, struct expression expression,
			  const Dwarf_Op *op)
{
	unsigned code = op->atom;

	if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
		return pd_rule_add(draft, DW_OP_constu, 0, code - DW_OP_lit0);
	if (code >= DW_OP_const1u && code <= DW_OP_consts)
		return pd_rule_add(draft, DW_OP_constu, 0, op->number);
	if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
		return pd_rule_add(draft, DW_OP_bregx, code - DW_OP_breg0, op->number);
	if (code == DW_OP_bregx || code == DW_OP_regx)
		return pd_rule_add(draft, DW_OP_bregx, PD_MIN(op->number, PD_REGISTERS),
				   code == DW_OP_bregx ? op->number2 : 0);
	if (code == DW_OP_skip || code == DW_OP_bra)
		return pd_rule_add(draft, code, 0, jump_target(expression, op));
	if (code == DW_OP_pick || code == DW_OP_plus_uconst)
		return pd_rule_add(draft, code, 0, op->number);
	return pd_rule_add(draft, code == DW_OP_stack_value ? DW_OP_nop : code, 0, 0);
}

static bool add_computed(union pd_rule_buffer *draft, enum pd_recovery recovery, unsigned reg,
			 struct expression expression)
{
	size_t head = draft->rule.length;
	unsigned last = expression.operations[expression.count - 1].atom;
	bool gives_address =
		recovery == PD_COMPUTED && last != DW_OP_stack_value && last != DW_OP_regx;

	if (!pd_rule_add(draft, recovery, reg, 0))
		return false;
	for (size_t i = 0; i < expression.count; i++)
		if (!add_operation(draft, expression, &expression.operations[i]))
			return false;
	if (gives_address && !pd_rule_add(draft, DW_OP_deref, 0, 0))
		return false;
	draft->rule.instructions[head].length = draft->rule.length - head - 1;
	return true;
}

static bool add_cfa(union pd_rule_buffer *draft, Dwarf_Frame *row)
{
	struct expression cfa;

	if (dwarf_frame_cfa(row, &cfa.operations, &cfa.count) || !cfa.count)
		return false;
	if (cfa.count > 1 || cfa.operations->atom != DW_OP_bregx)
		return add_computed(draft, PD_CFA_COMPUTED, 0, cfa);
	return pd_rule_add(draft, PD_CFA_FROM_REGISTER,
			   PD_MIN(cfa.operations->number, PD_REGISTERS), cfa.operations->number2);
}

static bool add_register(union pd_rule_buffer *draft, const struct pd_arch *arch, Dwarf_Frame *row,
			 unsigned reg)
{
	Dwarf_Op room[3];
	struct expression how;

	if (dwarf_frame_register(row, (int)reg, room, &how.operations, &how.count))
		return false;
	if (!how.count) {
		/*
		 * libdw calls a register undefined also where the row does not mention it, so that
		 * is believed only of the return address.
		 */
		if (reg == draft->rule.return_register) {
			draft->rule.is_outermost = how.operations;
			draft->rule.returns_by_register = !how.operations;
		}
		return true;
	}
	if (how.count <= 2 && how.operations[0].atom == DW_OP_call_frame_cfa) {
		if (how.count == 1)
			return pd_rule_add(draft, PD_SAVED, reg, 0);
		if (how.operations[1].atom == DW_OP_plus_uconst)
			return pd_rule_add(draft, PD_SAVED, reg, how.operations[1].number);
		if (how.operations[1].atom == DW_OP_stack_value && reg == arch->sp)
			return true;
	}
	return add_computed(draft, PD_COMPUTED, reg, how);
}

static bool draft_row(union pd_rule_buffer *draft, const struct pd_arch *arch, Dwarf_Frame *row)
{
	bool is_signal_return;
	int return_register = dwarf_frame_info(row, NULL, NULL, &is_signal_return);

	if (return_register < 0 || return_register > arch->pc)
		return false;
	draft->rule = (struct pd_rule){ .return_register = return_register,
					.is_signal_return = is_signal_return };
	if (!add_cfa(draft, row))
		return false;
	for (unsigned reg = 0; reg <= arch->pc; reg++)
		if (!add_register(draft, arch, row, reg))
			return false;
	return true;
}

bool pd_rule_from_table(union pd_rule_buffer *draft, const struct pd_arch *arch, Dwarf_CFI *table,
			uint64_t address, struct pd_valid_range *valid)
{
	PD_AUTO_FREE Dwarf_Frame *row = NULL;
	Dwarf_Addr start = address, end = 0;

	if (!table || dwarf_cfi_addrframe(table, address, &row) || !draft_row(draft, arch, row))
		return false;
	dwarf_frame_info(row, &start, &end, NULL);
	if (start <= address && end > address && !draft->rule.is_signal_return)
		*valid = (struct pd_valid_range){ PD_MIN(address - start, UINT32_MAX),
						  PD_MIN(end - address - 1, UINT32_MAX) };
	return true;
}
