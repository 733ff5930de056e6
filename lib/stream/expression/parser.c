#include "stream/expression/expression.h"

#include "base/escape.h"
#include "stream/expression/tree.h"

enum {
	DEEPEST = 200, /* brackets, signs and sums; && and || may go on for any length */
	LONGEST_QUOTED = 40,
};

/* Each function gives NULL after a mistake. */
struct parser {
	struct pd_expression *expression;
	struct pd_tokens tokens;
	struct pd_map fields; /* by name */
	size_t depth;
};

#define MISTAKE(parser, column, ...) pd_mistake_at((parser)->tokens.diag, column, __VA_ARGS__)

static void *expected(struct parser *parser, const char *what)
{
	struct pd_text found = parser->tokens.text;

	if (parser->tokens.kind == PD_TOKEN_END)
		return MISTAKE(parser, parser->tokens.column,
			       "expected %s, but the expression ends", what);
	found.length = PD_MIN(found.length, LONGEST_QUOTED);
	return MISTAKE(parser, parser->tokens.column, "expected %s, but found '%.*s'", what,
		       PD_TEXT_ARGS(found));
}

static struct pd_node *add_node(struct parser *parser, enum pd_token_kind kind, enum pd_sort sort,
				size_t column)
{
	struct pd_node *node = PD_NEW(pd_node);

	*node = (struct pd_node){ .kind = kind, .sort = sort, .column = column };
	PD_PUSH(parser->expression->nodes, node);
	return node;
}

/* A node for the token in hand, which is then passed over. */
static struct pd_node *take_node(struct parser *parser, enum pd_sort sort)
{
	struct pd_node *node = add_node(parser, parser->tokens.kind, sort, parser->tokens.column);

	pd_next_token(&parser->tokens);
	return node;
}

static struct pd_node *join(struct parser *parser, struct pd_node *node, struct pd_node *left,
			    struct pd_node *right)
{
	node->left = left;
	node->right = right;
	node->height = 1 + PD_MAX(left->height, right ? right->height : 0);
	return node->height <= DEEPEST
		       ? node
		       : MISTAKE(parser, node->column, "this is nested deeper than the limit of %d",
				 DEEPEST);
}

static struct pd_node *parse_number(struct parser *parser)
{
	struct pd_text text = parser->tokens.text;
	struct pd_node *node = take_node(parser, PD_SORT_NUMBER);
	char *end;
	uint64_t whole;

	node->is_hex = pd_text_starts(text, PD_TEXT("0x")) || pd_text_starts(text, PD_TEXT("0X"));
	node->number = strtold(text.bytes, &end);
	if (node->is_hex ? pd_parse_hex(pd_text_after(text, 2), &whole) &&
				   end == text.bytes + text.length
			 : end == text.bytes + text.length && node->number <= UINT64_MAX)
		return node;
	if (!node->is_hex && end < text.bytes + text.length && pd_parse_duration(text, &whole)) {
		node->sort = PD_SORT_DURATION;
		node->number = whole;
		return node;
	}
	text.length = PD_MIN(text.length, LONGEST_QUOTED);
	return MISTAKE(
		parser, node->column,
		"'%.*s' is not a number of at most 64 bits, in decimal or after 0x, or a time in ns, us, ms, s, m, h or d",
		PD_TEXT_ARGS(text));
}

/* Takes the backslash off each closing quote or slash, and leaves other escapes as they are. */
static void put_unquoted(struct pd_buf *out, struct pd_text text, char quote)
{
	for (size_t i = 0; i < text.length; i++) {
		if (text.bytes[i] == '\\' && text.bytes[++i] != quote)
			pd_put_char(out, '\\');
		pd_put_char(out, text.bytes[i]);
	}
}

static struct pd_node *parse_string(struct parser *parser)
{
	PD_LOCAL(pd_buf) escaped = { 0 };

	put_unquoted(&escaped, parser->tokens.text, '"');
	struct pd_node *node = take_node(parser, PD_SORT_TEXT);

	pd_put_unescaped(&node->text, pd_buf_text(&escaped));
	return node;
}

static struct pd_node *parse_field(struct parser *parser, bool is_read)
{
	struct pd_field field = pd_field_named(parser->tokens.text, parser->expression->names);
	struct pd_operand_field *known = pd_map_pointer(&parser->fields, field.name);
	enum pd_type type = field.builtin->type;

	if (!known) {
		known = PD_NEW(pd_operand_field);
		*known = (struct pd_operand_field){ field, .column = parser->tokens.column };
		known->field.memory.lets_names_pass = true;
		PD_PUSH(parser->expression->fields, known);
		pd_map_set(&parser->fields, field.name, (uintptr_t)known);
	}
	struct pd_node *node =
		take_node(parser, field.looks_in_input                           ? PD_SORT_ANY
				  : type == PD_TYPE_TIME                         ? PD_SORT_TIME
				  : type == PD_TYPE_TEXT || type == PD_TYPE_LIST ? PD_SORT_TEXT
										 : PD_SORT_NUMBER);

	node->field = known;
	known->is_read |= is_read;
	return node;
}

static struct pd_node *close_bracket(struct parser *parser, struct pd_node *inside)
{
	if (inside && parser->tokens.kind != PD_TOKEN_CLOSE)
		return expected(parser, "an operator or ')'");
	pd_next_token(&parser->tokens);
	return inside;
}

static struct pd_node *parse_has(struct parser *parser)
{
	struct pd_node *node = take_node(parser, PD_SORT_TRUTH);

	pd_next_token(&parser->tokens);
	if (parser->tokens.kind != PD_TOKEN_NAME)
		return expected(parser, "a field's name");
	return close_bracket(parser, join(parser, node, parse_field(parser, false), NULL));
}

static struct pd_node *need_number(struct parser *parser, struct pd_node *node)
{
	if (node && (node->sort == PD_SORT_TEXT || node->sort == PD_SORT_TRUTH))
		return MISTAKE(parser, node->column, "this is %s, where a number is needed",
			       node->sort == PD_SORT_TEXT ? "text" : "a condition");
	return node;
}

static struct pd_node *parse_either(struct parser *parser);
static struct pd_node *parse_operand(struct parser *parser);

static struct pd_node *parse_sign(struct parser *parser)
{
	struct pd_node *node = take_node(parser, PD_SORT_TRUTH), *operand = parse_operand(parser);

	if (node->kind != PD_TOKEN_NOT && (operand = need_number(parser, operand)))
		node->sort = PD_MAX(operand->sort, PD_SORT_NUMBER);
	return operand ? join(parser, node, operand, NULL) : NULL;
}

static struct pd_node *parse_operand(struct parser *parser)
{
	enum pd_token_kind kind = parser->tokens.kind;
	struct pd_node *node;

	if (kind == PD_TOKEN_NUMBER || kind == PD_TOKEN_STRING)
		return kind == PD_TOKEN_NUMBER ? parse_number(parser) : parse_string(parser);
	if (kind == PD_TOKEN_NAME || kind == PD_TOKEN_HAS)
		return kind == PD_TOKEN_NAME ? parse_field(parser, true) : parse_has(parser);
	if (kind == PD_TOKEN_REGEX)
		return MISTAKE(parser, parser->tokens.column,
			       "a regular expression goes after ~ or !~, as in symbol ~ /^std::/");
	if (kind != PD_TOKEN_OPEN && kind != PD_TOKEN_NOT && kind != PD_TOKEN_MINUS &&
	    kind != PD_TOKEN_PLUS)
		return expected(parser, "a field, a number or a string");
	if (++parser->depth > DEEPEST)
		return MISTAKE(parser, parser->tokens.column,
			       "this is nested deeper than the limit of %d", DEEPEST);
	if (kind == PD_TOKEN_OPEN) {
		pd_next_token(&parser->tokens);
		node = close_bracket(parser, parse_either(parser));
	} else {
		node = parse_sign(parser);
	}
	parser->depth--;
	return node;
}

/* Lines show times in seconds, so that is what a plain number beside one means. */
static struct pd_node *in_units_of(struct parser *parser, struct pd_node *node,
				   const struct pd_node *other)
{
	if (other->sort != PD_SORT_TIME || node->sort >= PD_SORT_DURATION)
		return node;
	struct pd_node *scaled = add_node(parser, PD_TOKEN_SECONDS, PD_SORT_DURATION, node->column);

	scaled->left = node;
	scaled->height = node->height + 1;
	return scaled;
}

static struct pd_node *calculate(struct parser *parser, struct pd_node *node, struct pd_node *left,
				 struct pd_node *right)
{
	if (!need_number(parser, left) || !need_number(parser, right))
		return NULL;
	node->sort = PD_MAX(PD_MAX(left->sort, right->sort), PD_SORT_NUMBER);
	if (node->kind == PD_TOKEN_OVER && right->sort >= PD_SORT_DURATION)
		node->sort = PD_SORT_NUMBER;
	if (node->kind == PD_TOKEN_TIMES || node->kind == PD_TOKEN_OVER)
		return join(parser, node, left, right);
	return join(parser, node, in_units_of(parser, left, right),
		    in_units_of(parser, right, left));
}

static struct pd_node *parse_product(struct parser *parser)
{
	struct pd_node *left = parse_operand(parser);

	while (left && parser->tokens.kind >= PD_TOKEN_TIMES) {
		struct pd_node *node = take_node(parser, PD_SORT_NUMBER);

		left = calculate(parser, node, left, parse_operand(parser));
	}
	return left;
}

static struct pd_node *parse_sum(struct parser *parser)
{
	struct pd_node *left = parse_product(parser);

	while (left && parser->tokens.kind >= PD_TOKEN_PLUS) {
		struct pd_node *node = take_node(parser, PD_SORT_NUMBER);

		left = calculate(parser, node, left, parse_product(parser));
	}
	return left;
}

static struct pd_node *parse_match(struct parser *parser, struct pd_node *node,
				   struct pd_node *left)
{
	size_t column = parser->tokens.column;
	char cause[128];

	if (left->kind != PD_TOKEN_NAME)
		return MISTAKE(parser, left->column,
			       "only a field can be matched; for no match, write FIELD !~ /REGEX/");
	if (parser->tokens.kind == PD_TOKEN_STRING) {
		pd_put_text(&node->text, pd_buf_text(&parse_string(parser)->text));
	} else if (parser->tokens.kind == PD_TOKEN_REGEX) {
		put_unquoted(&node->text, parser->tokens.text, '/');
		pd_next_token(&parser->tokens);
	} else {
		return expected(parser, "a regular expression, as in /^std::/");
	}
	/* regcomp would take it for the letter, and silently match nothing. */
	for (const char *at = pd_buf_string(&node->text); (at = strchr(at, '\\')) && at[1]; at += 2)
		if (at[1] == 'd' || at[1] == 'D')
			return MISTAKE(parser, column,
				       "\\%c is Perl syntax, which is not supported; write [%s0-9]",
				       at[1], at[1] == 'D' ? "^" : "");
	int error = regcomp(&node->pattern, pd_buf_string(&node->text), REG_EXTENDED | REG_NOSUB);

	node->has_pattern = !error;
	if (!error)
		return join(parser, node, left, NULL);
	regerror(error, &node->pattern, cause, sizeof(cause));
	return MISTAKE(parser, column, "this is not a regular expression: %s", cause);
}

/* As in awk, a number may be given in quotes, the way that lines spell it. */
static struct pd_node *comparable(struct parser *parser, struct pd_node *node,
				  const struct pd_node *other)
{
	bool is_address = other->field && other->field->field.builtin->type == PD_TYPE_ADDRESS;
	struct pd_value value = pd_value_spelled(pd_buf_text(&node->text),
						 is_address ? PD_TYPE_ADDRESS : PD_TYPE_NUMBER);

	if (node->sort == PD_SORT_TRUTH)
		return MISTAKE(parser, node->column,
			       "a condition cannot be compared; put what ! applies to in "
			       "parentheses");
	/* As text, a space sorts before the T of every date that day. */
	if (node->kind == PD_TOKEN_STRING && other->field &&
	    pd_field_is(&other->field->field, "date") && strchr(pd_buf_string(&node->text), ' '))
		return MISTAKE(
			parser, node->column,
			"write a date in UTC, as in \"2026-12-25T14:00\", or use --since and --until");
	if (node->field && other->field && other->sort == PD_SORT_TEXT)
		node->field->may_be_text = true;
	if (node->sort != PD_SORT_TEXT || other->sort < PD_SORT_NUMBER)
		return node;
	if (node->kind != PD_TOKEN_STRING)
		return MISTAKE(parser, other->column,
			       "a number cannot be compared with text; put it in double quotes");
	if (!pd_value_number(value, &node->number))
		return MISTAKE(parser, node->column, "text cannot be compared with a number%s",
			       pd_text_is(pd_value_spelling(value), "-")
				       ? "; has(FIELD) tells whether a sample has a field"
				       : "");
	node->kind = PD_TOKEN_NUMBER;
	node->sort = PD_SORT_NUMBER;
	return node;
}

static bool is_comparison(enum pd_token_kind kind)
{
	return kind >= PD_TOKEN_MATCHES && kind < PD_TOKEN_PLUS;
}

static struct pd_node *parse_comparison(struct parser *parser)
{
	struct pd_node *left = parse_sum(parser), *right;

	if (!left || !is_comparison(parser->tokens.kind))
		return left;
	struct pd_node *node = take_node(parser, PD_SORT_TRUTH);

	if (node->kind < PD_TOKEN_EQUAL)
		node = parse_match(parser, node, left);
	else if ((right = parse_sum(parser)) && comparable(parser, left, right) &&
		 comparable(parser, right, left))
		node = join(parser, node, in_units_of(parser, left, right),
			    in_units_of(parser, right, left));
	else
		return NULL;
	if (node && is_comparison(parser->tokens.kind))
		return MISTAKE(parser, parser->tokens.column,
			       "comparisons do not chain; join them with &&");
	return node;
}

/* The chain leans to the right, so that it can be evaluated in a loop. */
static struct pd_node *parse_chain(struct parser *parser, enum pd_token_kind kind,
				   struct pd_node *(*parse_link)(struct parser *))
{
	struct pd_node *first = parse_link(parser), **last = &first;

	while (*last && parser->tokens.kind == kind) {
		struct pd_node *node = take_node(parser, PD_SORT_TRUTH);

		node->left = *last;
		node->right = parse_link(parser);
		*last = node;
		last = &node->right;
	}
	return *last ? first : NULL;
}

static struct pd_node *parse_both(struct parser *parser)
{
	return parse_chain(parser, PD_TOKEN_AND, parse_comparison);
}

static struct pd_node *parse_either(struct parser *parser)
{
	return parse_chain(parser, PD_TOKEN_OR, parse_both);
}

bool pd_expression_new(struct pd_expression **made, const char *text, struct pd_names *names,
		       struct pd_diag *diag)
{
	PD_AUTO(pd_expression) expression = PD_NEW(pd_expression);
	struct parser parser = { expression, .tokens = { pd_text_of(text), .diag = diag } };

	expression->names = names;
	expression->diag = diag;
	pd_next_token(&parser.tokens);
	expression->root = parse_either(&parser);
	pd_map_release(&parser.fields);
	if (parser.tokens.kind != PD_TOKEN_END)
		expected(&parser, "an operator, such as && or ||");
	if (diag->failed)
		return false;
	*made = PD_MOVE(expression);
	return true;
}

void pd_expression_free(struct pd_expression *expression)
{
	PD_EACH (node, expression->nodes) {
		if ((*node)->has_pattern)
			regfree(&(*node)->pattern);
		pd_buf_release(&(*node)->text);
		free((*node)->matches.items);
		free(*node);
	}
	PD_EACH (field, expression->fields) {
		pd_field_release(&(*field)->field);
		free(*field);
	}
	free(expression->nodes.items);
	free(expression->fields.items);
	free(expression);
}
