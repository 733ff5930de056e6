/* The numbers in a print format, by C's rules. What those leave undefined has no value. */
#include "format/trace/program.h"

static bool operate(unsigned sign, uint64_t a, uint64_t b, bool is_signed, uint64_t *result)
{
	int order = is_signed ? PD_ORDER((int64_t)a, (int64_t)b) : PD_ORDER(a, b);

	if ((sign == '/' || sign == '%') && (!b || (is_signed && a == UINT64_C(1) << 63 && !~b)))
		return false;
	/* clang-format off */
	switch (sign) {
	case '+': *result = a + b; break;
	case '-': *result = a - b; break;
	case '*': *result = a * b; break;
	case '/': *result = is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b; break;
	case '%': *result = is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b; break;
	case '&': *result = a & b; break;
	case '|': *result = a | b; break;
	case '^': *result = a ^ b; break;
	case '<': *result = order < 0; break;
	case '>': *result = order > 0; break;
	case PD_OPERATOR('<', '='): *result = order <= 0; break;
	case PD_OPERATOR('>', '='): *result = order >= 0; break;
	case PD_OPERATOR('=', '='): *result = !order; break;
	case PD_OPERATOR('!', '='): *result = !!order; break;
	case PD_OPERATOR('&', '&'): *result = a && b; break;
	case PD_OPERATOR('|', '|'): *result = a || b; break;
	case PD_OPERATOR('<', '<'): *result = a << b % 64; return b < 64;
	default: *result = is_signed ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64; return b < 64;
	}
	/* clang-format on */
	return true;
}

static bool binary(const struct pd_print_program *program, const struct pd_print_node *node,
		   struct pd_text payload, uint64_t *value)
{
	uint64_t a, b;

	if (!pd_print_number(program, pd_print_operand(program, node, 0), payload, &a))
		return false;
	if (node->value == (a ? PD_OPERATOR('|', '|') : PD_OPERATOR('&', '&'))) {
		*value = !!a;
		return true;
	}
	return pd_print_number(program, pd_print_operand(program, node, 1), payload, &b) &&
	       operate(node->value, pd_narrowed(a, node->size, node->is_signed),
		       pd_narrowed(b, node->size, node->is_signed), node->is_signed, value);
}

static bool locate(const struct pd_print_program *program, const struct pd_print_node *node,
		   struct pd_text payload, struct pd_cursor *bytes)
{
	return node->op == PD_PRINT_FIELD &&
	       pd_trace_field_locate(&program->fields[node->value], payload, bytes);
}

bool pd_print_number(const struct pd_print_program *program, const struct pd_print_node *node,
		     struct pd_text payload, uint64_t *value)
{
	const struct pd_print_node *first = pd_print_operand(program, node, 0);
	struct pd_cursor bytes = { .swap = program->swap };
	bool has_value = true;

	*value = node->value;
	switch (node->op) {
	case PD_PRINT_NUMBER:
		break;
	case PD_PRINT_FIELD:
		has_value = !program->fields[node->value].is_array &&
			    locate(program, node, payload, &bytes);
		*value = pd_take_sized(&bytes, node->size);
		break;
	case PD_PRINT_INDEX:
		has_value = locate(program, first, payload, &bytes) &&
			    pd_print_number(program, pd_print_operand(program, node, 1), payload,
					    value);
		pd_take_array(&bytes, *value, node->size);
		*value = pd_take_sized(&bytes, node->size);
		break;
	case PD_PRINT_LENGTH:
		has_value = locate(program, first, payload, &bytes);
		*value = bytes.left;
		break;
	case PD_PRINT_CAST:
		has_value = pd_print_number(program, first, payload, value);
		break;
	case PD_PRINT_CHOICE:
		has_value =
			pd_print_number(program, first, payload, value) &&
			pd_print_number(program, pd_print_operand(program, node, *value ? 1 : 2),
					payload, value);
		break;
	case PD_PRINT_BINARY:
		has_value = binary(program, node, payload, value);
		break;
	default:
		return false;
	}
	*value = pd_narrowed(*value, node->size, node->is_signed);
	return has_value && !bytes.overrun;
}
