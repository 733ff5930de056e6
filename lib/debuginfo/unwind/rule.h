/*
 * rule: how to get from the registers at one address to those of the caller.
 *
 * A rule is a row of DWARF's call-frame table, as plain bytes with no padding, so that equal
 * rules can be kept once. The CFA is the stack pointer as it was at the call.
 */
#pragma once

#include "debuginfo/unwind/arch.h"

enum {
	PD_MAX_RULE_LENGTH = 256
};

enum pd_recovery {
	PD_CFA_FROM_REGISTER, /* the CFA is `reg` plus `operand` */
	PD_CFA_COMPUTED,
	PD_SAVED, /* `reg` is stored at the CFA plus `operand` */
	PD_COMPUTED,
};

/* How to recover one register, or one operation of the expression after a computed recovery. */
struct pd_instruction {
	uint16_t code; /* an enum pd_recovery, or a DW_OP */
	uint16_t reg;
	uint32_t length; /* of the expression */
	uint64_t operand;
};

enum pd_caveat {
	PD_NO_CAVEAT,
	PD_ENDS_NO_CALL, /* this byte is not the end of a call instruction */
	PD_CFA_IS_FLOOR, /* the frame was realigned, so the caller's stack pointer is higher */
};

struct pd_rule {
	uint16_t length;
	uint8_t return_register;
	bool has_switched_stack; /* so the callers are not where the rule says */
	bool is_signal_return;   /* the caller was interrupted, and made no call */
	uint8_t caveat;
	bool is_outermost;
	bool returns_by_register; /* the return address is in a register, not on the stack */
	/* Set by pd_rule_note_if_plain. */
	uint32_t plainly_saved; /* a bit for each register; 0 unless the rule is plain */
	uint32_t plain_depth;   /* how far below the CFA the lowest of them lies */
	struct pd_instruction instructions[]; /* the CFA's first; other registers are unchanged */
};

/* Has room for the longest rule. */
union pd_rule_buffer {
	struct pd_rule rule;
	char room[sizeof(struct pd_rule) + PD_MAX_RULE_LENGTH * sizeof(struct pd_instruction)];
};

static inline size_t pd_rule_size(const struct pd_rule *rule)
{
	return sizeof(*rule) + rule->length * sizeof(*rule->instructions);
}

/*
 * Nearly every rule is plain: a register plus a number gives the CFA, and 64-bit registers are
 * saved below it. Call this on a finished rule, so that a walk can take a short cut.
 */
void pd_rule_note_if_plain(struct pd_rule *rule, const struct pd_arch *arch);

enum pd_frame_base {
	PD_NO_SHORT_RULE,
	PD_OUTERMOST,
	PD_BY_STACK_POINTER,
	PD_BY_FRAME_POINTER,
};

/* All that a walk needs of a plain rule, if it follows only the stack and frame pointers. */
struct pd_short_rule {
	uint8_t base;      /* an enum pd_frame_base */
	bool ends_no_call; /* so it is only for the innermost frame */
	uint16_t cfa_offset;
	/* How far below the CFA they are saved. An `fp_depth` of 0 means that it is unchanged. */
	uint16_t return_depth, fp_depth;
};

struct pd_short_rule pd_shorten_rule(const struct pd_rule *rule, const struct pd_arch *arch);

/* False if the draft is full. */
static inline bool pd_rule_add(union pd_rule_buffer *draft, unsigned code, unsigned reg,
			       uint64_t operand)
{
	if (draft->rule.length == PD_MAX_RULE_LENGTH)
		return false;
	draft->rule.instructions[draft->rule.length++] =
		(struct pd_instruction){ .code = code, .reg = reg, .operand = operand };
	return true;
}
