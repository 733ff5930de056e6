#include "debuginfo/unwind/rule.h"

enum {
	PLAIN_REGISTERS = 32
};

static bool is_saved_plainly(const struct pd_instruction *how, const struct pd_arch *arch)
{
	return how->code == PD_SAVED && how->reg < PLAIN_REGISTERS && how->reg != arch->sp &&
	       -how->operand >= sizeof(uint64_t) && -how->operand <= UINT32_MAX;
}

void pd_rule_note_if_plain(struct pd_rule *rule, const struct pd_arch *arch)
{
	const struct pd_instruction *cfa = rule->instructions;
	uint64_t saved = 0, depth = 0;

	if (arch->word_size != sizeof(uint64_t) || rule->has_switched_stack ||
	    rule->is_signal_return || rule->caveat == PD_CFA_IS_FLOOR || rule->is_outermost ||
	    rule->returns_by_register || cfa->code != PD_CFA_FROM_REGISTER)
		return;
	for (const struct pd_instruction *at = cfa + 1; at < cfa + rule->length; at++) {
		if (!is_saved_plainly(at, arch))
			return;
		saved |= UINT64_C(1) << at->reg;
		depth = PD_MAX(depth, -at->operand);
	}
	if (saved >> rule->return_register & 1) {
		rule->plainly_saved = saved;
		rule->plain_depth = depth;
	}
}

struct pd_short_rule pd_shorten_rule(const struct pd_rule *rule, const struct pd_arch *arch)
{
	const struct pd_instruction *cfa = rule->instructions;

	if (!rule->plainly_saved || rule->plain_depth > UINT16_MAX || cfa->operand > UINT16_MAX ||
	    (cfa->reg != arch->sp && cfa->reg != arch->fp))
		return (struct pd_short_rule){ .base = rule->is_outermost ? PD_OUTERMOST
									  : PD_NO_SHORT_RULE };
	struct pd_short_rule shortened = {
		.base = cfa->reg == arch->sp ? PD_BY_STACK_POINTER : PD_BY_FRAME_POINTER,
		.ends_no_call = rule->caveat == PD_ENDS_NO_CALL,
		.cfa_offset = cfa->operand,
	};

	for (const struct pd_instruction *at = cfa + 1; at < cfa + rule->length; at++) {
		if (at->reg == rule->return_register)
			shortened.return_depth = -at->operand;
		if (at->reg == arch->fp)
			shortened.fp_depth = -at->operand;
	}
	return shortened;
}
