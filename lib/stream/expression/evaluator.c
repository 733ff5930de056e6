#include "stream/expression/expression.h"

#include "base/escape.h"
#include "stream/expression/tree.h"

#include <inttypes.h>
#include <math.h>

/* One sample, while it is tested. A number that is missing is NaN, which every sum passes on. */
struct test {
	struct pd_expression *expression;
	const struct pd_record *record;
};

static struct pd_value value_of(const struct test *test, struct pd_node *node)
{
	const struct pd_sample *sample = &test->record->sample;
	struct pd_operand_field *operand = node->field;
	struct pd_value value = pd_field_value(&operand->field, test->record);

	if (value.holding != PD_HOLDS_NOTHING)
		return value;
	/* As in every view, a sample with no call chain has a stack of its own function. */
	if (sample->symbol && operand->field.builtin->column == PD_COLUMN_STACK)
		return (struct pd_value){ PD_HOLDS_NAME, PD_TYPE_TEXT, .number = sample->symbol };
	if (operand->last_lacking != test->expression->records)
		operand->lacking += sample->count;
	operand->last_lacking = test->expression->records;
	return value;
}

/* As it was recorded, and with a NUL after it. A list keeps its escapes, so that ';' parts it. */
static struct pd_text text_of(const struct test *test, struct pd_node *node, struct pd_value value)
{
	if (value.holding == PD_HOLDS_NAME)
		return pd_name_text(test->expression->names, value.number);
	if (node->kind == PD_TOKEN_NAME) {
		node->text.length = 0;
		if (value.holding == PD_HOLDS_SPELLING)
			pd_put_unescaped(&node->text, pd_value_spelling(value));
		else
			pd_put_value(&node->text, test->expression->names, value);
	}
	return (struct pd_text){ pd_buf_string(&node->text), node->text.length };
}

static pd_number number_of(const struct test *test, struct pd_node *node)
{
	pd_number left, right;

	if (node->kind == PD_TOKEN_NUMBER)
		return node->number;
	if (node->kind == PD_TOKEN_NAME)
		return pd_value_number(value_of(test, node), &left) ? left : NAN;
	left = number_of(test, node->left);
	if (node->kind == PD_TOKEN_SECONDS)
		return roundl(left * PD_NANOSECONDS);
	if (!node->right)
		return node->kind == PD_TOKEN_MINUS ? -left : left;
	right = number_of(test, node->right);
	switch (node->kind) {
	case PD_TOKEN_PLUS:
		return left + right;
	case PD_TOKEN_MINUS:
		return left - right;
	case PD_TOKEN_TIMES:
		return left * right;
	case PD_TOKEN_OVER:
		return right == 0 ? NAN : left / right;
	default:
		return fmodl(left, right);
	}
}

/* One side of a comparison. */
struct side {
	struct pd_node *node;
	struct pd_value value; /* of a field */
	bool is_missing, is_number;
	pd_number number;
};

static struct side side_of(const struct test *test, struct pd_node *node,
			   const struct pd_node *other)
{
	struct side side = { .node = node };

	if (node->kind == PD_TOKEN_NAME) {
		side.value = value_of(test, node);
		side.is_missing = side.value.holding == PD_HOLDS_NOTHING;
		side.is_number = pd_value_number(side.value, &side.number);
		/* A line that has lost its #event line does not say which fields are addresses. */
		if (!side.is_number && other->is_hex && side.value.type == PD_TYPE_UNDECLARED) {
			side.value.type = PD_TYPE_ADDRESS;
			side.is_number = pd_value_number(side.value, &side.number);
		}
	} else if (node->kind != PD_TOKEN_STRING) {
		side.number = number_of(test, node);
		side.is_missing = isnan(side.number);
		side.is_number = true;
	}
	return side;
}

static bool compare(const struct test *test, const struct pd_node *node)
{
	struct side left = side_of(test, node->left, node->right),
		    right = side_of(test, node->right, node->left);
	int order;

	if (left.is_missing || right.is_missing)
		return false;
	if (left.is_number && right.is_number)
		order = PD_ORDER(left.number, right.number);
	else if (left.node->sort >= PD_SORT_NUMBER || right.node->sort >= PD_SORT_NUMBER)
		return node->kind == PD_TOKEN_UNEQUAL; /* the input's field holds text */
	else
		order = pd_text_compare(text_of(test, left.node, left.value),
					text_of(test, right.node, right.value));
	switch (node->kind) {
	case PD_TOKEN_EQUAL:
		return order == 0;
	case PD_TOKEN_UNEQUAL:
		return order != 0;
	case PD_TOKEN_AT_MOST:
		return order <= 0;
	case PD_TOKEN_AT_LEAST:
		return order >= 0;
	case PD_TOKEN_LESS:
		return order < 0;
	default:
		return order > 0;
	}
}

static bool match(const struct test *test, struct pd_node *node)
{
	struct pd_value value = value_of(test, node->left);
	uint8_t unnamed = 0, *known = value.holding == PD_HOLDS_NAME
					      ? PD_SLOT(node->matches, value.number)
					      : &unnamed;

	if (value.holding == PD_HOLDS_NOTHING)
		return false;
	if (!*known)
		*known = 1 + !regexec(&node->pattern, text_of(test, node->left, value).bytes, 0,
				      NULL, 0);
	return (*known == 2) == (node->kind == PD_TOKEN_MATCHES);
}

static bool is_true(const struct test *test, struct pd_node *node)
{
	for (; node->kind == PD_TOKEN_AND || node->kind == PD_TOKEN_OR; node = node->right)
		if (is_true(test, node->left) == (node->kind == PD_TOKEN_OR))
			return node->kind == PD_TOKEN_OR;
	if (node->kind == PD_TOKEN_NOT)
		return !is_true(test, node->left);
	if (node->kind == PD_TOKEN_HAS)
		return pd_field_value(&node->left->field->field, test->record).holding !=
		       PD_HOLDS_NOTHING;
	if (node->sort == PD_SORT_TRUTH)
		return node->has_pattern ? match(test, node) : compare(test, node);
	struct side side = side_of(test, node, node);

	return !side.is_missing &&
	       (side.is_number ? side.number != 0 : text_of(test, node, side.value).length);
}

static void forget_names(struct pd_expression *expression)
{
	PD_EACH (node, expression->nodes)
		(*node)->matches.count = 0;
	PD_EACH (operand, expression->fields)
		(*operand)->field.memory.derived.count = 0;
}

bool pd_expression_holds(struct pd_expression *expression, const struct pd_record *record)
{
	if (pd_names_were_swept(expression->names, &expression->sweeps))
		forget_names(expression);
	expression->records++;
	expression->samples += record->sample.count;
	/* && and || may pass a field by, and it must still be told from a misspelt one. */
	PD_EACH (operand, expression->fields)
		if (PD_UNLIKELY(!(*operand)->field.was_found))
			pd_field_value(&(*operand)->field, record);
	return is_true(&(struct test){ expression, record }, expression->root);
}

static bool has_all_fields(const struct test *test, const struct pd_node *node)
{
	struct pd_value value;

	if (node->kind == PD_TOKEN_NAME)
		return node->field->field.looks_in_input &&
		       pd_field_find_in_input(&node->field->field, test->record, &value);
	return (!node->left || has_all_fields(test, node->left)) &&
	       (!node->right || has_all_fields(test, node->right));
}

/* Whether the fields that the sample has are enough to give the node that truth. */
static bool must_be(const struct test *test, struct pd_node *node, bool truth)
{
	for (; node->kind == PD_TOKEN_AND || node->kind == PD_TOKEN_OR; node = node->right) {
		bool one_is_enough = truth == (node->kind == PD_TOKEN_OR);

		if (must_be(test, node->left, truth) == one_is_enough)
			return one_is_enough;
	}
	if (node->kind == PD_TOKEN_NOT)
		return must_be(test, node->left, !truth);
	return has_all_fields(test, node) && is_true(test, node) == truth;
}

bool pd_expression_rules_out(struct pd_expression *expression, struct pd_text fields)
{
	struct pd_record record = pd_record_of(PD_SAMPLE);
	struct pd_value value;

	record.input = &(struct pd_input){ 0 };
	record.sample.extras = fields;
	/* A label that only this file has is no misspelling. */
	PD_EACH (operand, expression->fields)
		if ((*operand)->field.looks_in_input)
			pd_field_find_in_input(&(*operand)->field, &record, &value);
	return must_be(&(struct test){ expression, &record }, expression->root, false);
}

unsigned pd_expression_needs(const struct pd_expression *expression)
{
	unsigned needs = 0;

	PD_EACH (operand, expression->fields)
		needs |= pd_field_needs(&(*operand)->field);
	return needs;
}

static void say_lacking(const struct pd_expression *expression,
			const struct pd_operand_field *operand)
{
	const struct pd_field *field = &operand->field;
	PD_AUTO_FREE char *place = pd_format("--where: column %zu", operand->column);
	const char *remedy = field->builtin->remedy;

	if (pd_field_is_unknown(field) && operand->may_be_text)
		pd_say(expression->diag, PD_LOSS,
		       "%s: no sample has the field '%s'; if it is text, put it in double quotes",
		       place, pd_name_field(expression->names, field->name).bytes);
	else if (pd_field_is_unknown(field))
		pd_field_say_absent(field, place, operand->is_read ? PD_LOSS : PD_WARNING,
				    expression->diag);
	else if (operand->lacking && !field->was_found)
		pd_field_say_absent(field, place, PD_LOSS, expression->diag);
	else if (operand->lacking && !pd_field_is_optional(field))
		pd_say(expression->diag, PD_LOSS,
		       "%s: %" PRIu64 " of %" PRIu64 " samples have no %s, so conditions on it "
		       "were false for them%s%s",
		       place, operand->lacking, expression->samples, field->builtin->name,
		       remedy ? "; " : "", remedy ? remedy : "");
}

void pd_expression_finish(const struct pd_expression *expression)
{
	PD_EACH (operand, expression->fields)
		if (expression->records)
			say_lacking(expression, *operand);
}
