#include "debuginfo/unwind/expression.h"

#include <dwarf.h>

enum {
	MAX_OPERANDS = 32,
	MAX_OPERATIONS_RUN = 2 * PD_MAX_RULE_LENGTH, /* jumps can make a loop */
};

/* Like a cursor, it notes a fault and goes on with zeros. */
struct operands {
	uint64_t values[MAX_OPERANDS];
	size_t count;
	bool failed;
};

static void push(struct operands *operands, uint64_t value)
{
	if (operands->count == MAX_OPERANDS)
		operands->failed = true;
	else
		operands->values[operands->count++] = value;
}

static uint64_t peek(struct operands *operands, uint64_t depth)
{
	if (depth < operands->count)
		return operands->values[operands->count - 1 - depth];
	operands->failed = true;
	return 0;
}

static uint64_t pop(struct operands *operands)
{
	uint64_t value = peek(operands, 0);

	operands->count -= operands->count > 0;
	return value;
}

static int64_t as_signed(const struct pd_snapshot *task, uint64_t value)
{
	return task->arch->word_size == 4 ? (int32_t)value : (int64_t)value;
}

static bool combine(const struct pd_snapshot *task, unsigned code, uint64_t a, uint64_t b,
		    uint64_t *result)
{
	int order = PD_ORDER(as_signed(task, a), as_signed(task, b));

	/* clang-format off */
	switch (code) {
	case DW_OP_plus:  *result = a + b; break;
	case DW_OP_minus: *result = a - b; break;
	case DW_OP_mul:   *result = a * b; break;
	case DW_OP_and:   *result = a & b; break;
	case DW_OP_or:    *result = a | b; break;
	case DW_OP_xor:   *result = a ^ b; break;
	case DW_OP_shl:   *result = b < 64 ? a << b : 0; break;
	case DW_OP_shr:   *result = b < 64 ? a >> b : 0; break;
	case DW_OP_shra:  *result = as_signed(task, a) >> PD_MIN(b, 63); break;
	case DW_OP_eq:    *result = order == 0; break;
	case DW_OP_ne:    *result = order != 0; break;
	case DW_OP_lt:    *result = order < 0; break;
	case DW_OP_le:    *result = order <= 0; break;
	case DW_OP_gt:    *result = order > 0; break;
	case DW_OP_ge:    *result = order >= 0; break;
	default:          return false;
	}
	/* clang-format on */
	return true;
}

/* Runs an operation that leaves one new value. */
static uint64_t compute(struct pd_snapshot *task, const struct pd_instruction *operation,
			uint64_t cfa, struct operands *operands)
{
	uint64_t value = 0, right;

	switch (operation->code) {
	case DW_OP_constu:
		return operation->operand;
	case DW_OP_call_frame_cfa:
		return cfa;
	case DW_OP_bregx:
		operands->failed |= !pd_snapshot_register(task, operation->reg, &value);
		return value + operation->operand;
	case DW_OP_deref:
		operands->failed |= !pd_snapshot_load(task, pop(operands), &value);
		return value;
	case DW_OP_dup:
		return peek(operands, 0);
	case DW_OP_over:
		return peek(operands, 1);
	case DW_OP_pick:
		return peek(operands, operation->operand);
	case DW_OP_plus_uconst:
		return pop(operands) + operation->operand;
	case DW_OP_neg:
		return -pop(operands);
	case DW_OP_not:
		return ~pop(operands);
	default:
		right = pop(operands);
		operands->failed |= !combine(task, operation->code, pop(operands), right, &value);
		return value;
	}
}

static void swap(struct operands *operands)
{
	uint64_t top = pop(operands), below = pop(operands);

	push(operands, top);
	push(operands, below);
}

bool pd_evaluate(struct pd_snapshot *task, const struct pd_instruction *operations, size_t count,
		 uint64_t cfa, uint64_t *result)
{
	struct operands operands = { 0 };
	uint64_t at = 0;

	for (unsigned run = 0; at < count && !operands.failed; run++) {
		const struct pd_instruction *operation = &operations[at++];

		if (run == MAX_OPERATIONS_RUN)
			return false;
		switch (operation->code) {
		case DW_OP_nop:
			break;
		case DW_OP_drop:
			pop(&operands);
			break;
		case DW_OP_swap:
			swap(&operands);
			break;
		case DW_OP_skip:
			at = operation->operand;
			break;
		case DW_OP_bra:
			at = pop(&operands) ? operation->operand : at;
			break;
		default:
			push(&operands,
			     pd_snapshot_word(task, compute(task, operation, cfa, &operands)));
		}
	}
	*result = pop(&operands);
	return !operands.failed;
}
