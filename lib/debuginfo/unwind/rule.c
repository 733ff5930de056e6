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
	    rule->is_signal_return || rule->caveat || rule->is_outermost ||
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
