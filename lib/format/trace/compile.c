/* Parses a print format. What is constant, as most of a table of flags is, is worked out here. */
#include "format/trace/program.h"

#include <ctype.h>

enum {
	MAX_NODES = 4096,
	MAX_DEPTH = 200,
	MAX_TEXT = 256 << 10,
	MAX_TYPE = 80,
	INT_SIZE = 4,
};

struct parser {
	struct pd_print_program *program;
	struct pd_text rest;
	unsigned depth;
	bool has_failed;
};

static uint16_t parse_expression(struct parser *parser);
static uint16_t parse_unary(struct parser *parser);

static uint16_t fail(struct parser *parser)
{
	parser->has_failed = true;
	parser->rest = PD_TEXT("");
	return 0;
}

static struct pd_print_node *node_at(const struct parser *parser, uint16_t index)
{
	return &parser->program->nodes.items[index];
}

static char peek(struct parser *parser)
{
	while (parser->rest.length && isspace((uint8_t)parser->rest.bytes[0]))
		parser->rest = pd_text_after(parser->rest, 1);
	return parser->rest.length ? parser->rest.bytes[0] : '\0';
}

static bool accept_text(struct parser *parser, const char *token)
{
	return peek(parser) && pd_take_prefix(&parser->rest, pd_text_of(token));
}

static void expect(struct parser *parser, const char *token)
{
	if (!accept_text(parser, token))
		fail(parser);
}

static struct pd_text take_word(struct parser *parser)
{
	peek(parser);
	struct pd_text word = { parser->rest.bytes, 0 };

	while (word.length < parser->rest.length &&
	       (isalnum((uint8_t)word.bytes[word.length]) || word.bytes[word.length] == '_'))
		word.length++;
	parser->rest = pd_text_after(parser->rest, word.length);
	return word;
}

/* Its operands are the newest nodes, so a constant can take their place. */
static uint16_t add(struct parser *parser, struct pd_print_node node)
{
	struct pd_print_program *program = parser->program;
	bool is_constant = node.first;
	size_t oldest = program->nodes.count;

	if (parser->has_failed || program->nodes.count == MAX_NODES)
		return fail(parser);
	for (uint16_t at = node.first; at; at = node_at(parser, at)->next) {
		node.depth = PD_MAX(node.depth, node_at(parser, at)->depth + 1);
		is_constant &= node_at(parser, at)->op == PD_PRINT_NUMBER;
		oldest = PD_MIN(oldest, at);
	}
	if (node.depth > MAX_DEPTH)
		return fail(parser);
	node.size = node.size ?: INT_SIZE;
	uint64_t value;

	if (is_constant && pd_print_number(program, &node, PD_TEXT(""), &value)) {
		node = (struct pd_print_node){ value, .op = PD_PRINT_NUMBER, .size = node.size,
					       .is_signed = node.is_signed };
		program->nodes.count = oldest;
	}
	PD_PUSH(program->nodes, node);
	return program->nodes.count - 1;
}

static uint16_t add_int(struct parser *parser, int64_t value)
{
	return add(parser,
		   (struct pd_print_node){ value, .op = PD_PRINT_NUMBER, .is_signed = true });
}

static uint16_t add_unknown(struct parser *parser)
{
	return add(parser, (struct pd_print_node){ 0 });
}

/* Returns the first. */
static uint16_t chain(struct parser *parser, uint16_t first, uint16_t second)
{
	if (first)
		node_at(parser, first)->next = second;
	return first;
}

/* C's usual arithmetic conversions. */
static struct pd_print_node common_type(const struct parser *parser, uint16_t left, uint16_t right)
{
	const struct pd_print_node *a = node_at(parser, left), *b = node_at(parser, right);
	uint8_t size = PD_MAX(PD_MAX(a->size, b->size), INT_SIZE);

	return (struct pd_print_node){ .size = size,
				       .is_signed = (a->is_signed || a->size < size) &&
						    (b->is_signed || b->size < size) };
}

static uint16_t add_binary(struct parser *parser, unsigned sign, uint16_t left, uint16_t right)
{
	bool is_shift = sign == PD_OPERATOR('<', '<') || sign == PD_OPERATOR('>', '>');
	struct pd_print_node node = common_type(parser, left, is_shift ? left : right);

	node.op = PD_PRINT_BINARY;
	node.value = sign;
	node.first = chain(parser, left, right);
	return add(parser, node);
}

static char take_character(struct parser *parser)
{
	static const char escapes[] = "n\nt\tr\r0";
	struct pd_cursor cursor = pd_cursor_over(parser->rest, false);
	char byte = (char)pd_take_u8(&cursor);

	if (byte == '\\') {
		byte = (char)pd_take_u8(&cursor);
		if (isalnum((uint8_t)byte) && strchr(escapes, byte))
			byte = strchr(escapes, byte)[1];
	}
	parser->rest = (struct pd_text){ cursor.at, cursor.left };
	return byte;
}

static uint16_t parse_string(struct parser *parser)
{
	struct pd_buf *strings = &parser->program->strings;
	size_t start = strings->length;

	while (accept_text(parser, "\"")) {
		while (parser->rest.length && parser->rest.bytes[0] != '"')
			pd_put_char(strings, take_character(parser));
		expect(parser, "\"");
	}
	pd_put_char(strings, '\0');
	return add(parser, (struct pd_print_node){ start, .op = PD_PRINT_STRING });
}

static uint16_t parse_number(struct parser *parser, struct pd_text word)
{
	PD_AUTO_FREE char *digits = pd_format("%.*s", PD_TEXT_ARGS(word));
	char *suffix;
	uint64_t value = strtoull(digits, &suffix, 0);
	bool is_unsigned = strpbrk(suffix, "uU");
	bool is_wide = strcasestr(suffix, "ll") ||
		       value > (is_unsigned || digits[0] == '0' ? UINT32_MAX : INT32_MAX);
	uint8_t size = is_wide ? 8 : strpbrk(suffix, "lL") ? parser->program->long_size : INT_SIZE;

	return add(parser, (struct pd_print_node){ value, .op = PD_PRINT_NUMBER, .size = size,
						   .is_signed = !is_unsigned &&
								!(value >> (8 * size - 1)) });
}

static uint16_t parse_field(struct parser *parser)
{
	const struct pd_print_program *program = parser->program;
	struct pd_text name = take_word(parser);

	for (size_t i = 0; i < program->field_count; i++)
		if (pd_text_equal(program->fields[i].name, name))
			return add(parser, (struct pd_print_node){
						   i, .op = PD_PRINT_FIELD,
						   .size = program->fields[i].item_size,
						   .is_signed = program->fields[i].is_signed });
	return add_unknown(parser);
}

/* Up to the closer, which a comma may precede. Returns the first. */
static uint16_t parse_list(struct parser *parser, const char *closer)
{
	uint16_t first = 0, last = 0;

	while (!parser->has_failed && !accept_text(parser, closer)) {
		uint16_t item = parse_expression(parser);

		chain(parser, last, item);
		first = first ?: item;
		last = item;
		if (peek(parser) != closer[0])
			expect(parser, ",");
	}
	return first;
}

/* After an opening bracket. */
static uint16_t skip_brackets(struct parser *parser)
{
	for (size_t open = 1; open && parser->rest.length;) {
		char byte = take_character(parser);

		open += (byte == '(') - (byte == ')');
	}
	return add_unknown(parser);
}

/* After an opening bracket: takes a type and the closing one, or nothing. Its size may be 0. */
static bool take_type(struct parser *parser, struct pd_print_node *type)
{
	struct parser ahead = *parser;
	const char *start = ahead.rest.bytes;
	struct pd_text first = take_word(&ahead);
	bool is_one_word = true, is_pointer = false;

	if (!first.length || isdigit((uint8_t)first.bytes[0]) || pd_text_is(first, "REC"))
		return false;
	while (take_word(&ahead).length)
		is_one_word = false;
	while (accept_text(&ahead, "*"))
		is_pointer = true;
	if (!accept_text(&ahead, ")") || ahead.rest.bytes - start > MAX_TYPE)
		return false;
	PD_AUTO_FREE char *name = pd_format("%.*s", (int)(ahead.rest.bytes - 1 - start), start);
	char after = peek(&ahead);

	*type = (struct pd_print_node){ .size = pd_size_of_c_type(name,
								  parser->program->long_size) };
	/* A lone name that is no known type is one only if an operand follows. */
	if (!type->size && is_one_word && !pd_text_ends(first, PD_TEXT("_t")) && after != '(' &&
	    after != '_' && !isalnum((uint8_t)after))
		return false;
	pd_take_prefix(&first, PD_TEXT("__"));
	type->is_signed =
		!is_pointer && !strstr(name, "unsigned") &&
		pd_text_is_among(first,
				 PD_TEXT("signed,char,short,int,long,s8,s16,s32,s64,int8_t,"
					 "int16_t,int32_t,int64_t,ssize_t,loff_t,pid_t,ktime_t"));
	type->value = is_pointer;
	*parser = ahead;
	return true;
}

static uint16_t parse_call(struct parser *parser, struct pd_text name)
{
	static const struct {
		char names[120];
		uint8_t op;
	} printers[] = {
		{ "__print_flags,__print_flags_u64", PD_PRINT_FLAGS },
		{ "__print_symbolic,__print_symbolic_u64", PD_PRINT_SYMBOLIC },
		{ "__print_hex", PD_PRINT_HEX },
		{ "__print_hex_str", PD_PRINT_HEX_STRING },
		{ "__print_array", PD_PRINT_ARRAY },
	};
	struct pd_print_node node = { 0 };

	for (size_t i = 0; i < PD_COUNT(printers); i++)
		if (pd_text_is_among(name, pd_text_of(printers[i].names)))
			return add(parser,
				   (struct pd_print_node){ .op = printers[i].op,
							   .first = parse_list(parser, ")") });
	if (pd_text_is(name, "sizeof") && take_type(parser, &node))
		return node.size ? add_int(parser, node.size) : add_unknown(parser);
	if (pd_text_is(name, "__builtin_expect"))
		return chain(parser, parse_list(parser, ")"), 0);
	if (!pd_take_prefix(&name, PD_TEXT("__get_")))
		return skip_brackets(parser);
	pd_take_prefix(&name, PD_TEXT("rel_"));
	node.first = parse_field(parser);
	expect(parser, ")");
	if (pd_text_is_among(name, PD_TEXT("str,dynamic_array,sockaddr")))
		return node.first;
	node.op = pd_text_is(name, "dynamic_array_len")                ? PD_PRINT_LENGTH
		  : pd_text_is_among(name, PD_TEXT("bitmask,cpumask")) ? PD_PRINT_BITMASK
								       : PD_PRINT_UNKNOWN;
	return add(parser, node);
}

static uint16_t parse_bracketed(struct parser *parser)
{
	struct pd_print_node cast;

	if (peek(parser) == '{') /* statements */
		return skip_brackets(parser);
	if (accept_text(parser, "REC)->"))
		return parse_field(parser);
	if (!take_type(parser, &cast)) {
		uint16_t inner = parse_expression(parser);

		expect(parser, ")");
		return inner;
	}
	cast.first = parse_unary(parser);
	cast.op = PD_PRINT_CAST;
	return cast.size && !cast.value ? add(parser, cast) : cast.first;
}

static uint16_t parse_primary(struct parser *parser)
{
	if (peek(parser) == '"')
		return parse_string(parser);
	if (accept_text(parser, "("))
		return parse_bracketed(parser);
	if (accept_text(parser, "{"))
		return add(parser, (struct pd_print_node){ .op = PD_PRINT_LIST,
							   .first = parse_list(parser, "}") });
	if (accept_text(parser, "'")) {
		char character = take_character(parser);

		expect(parser, "'");
		return add_int(parser, character);
	}
	struct pd_text word = take_word(parser);

	if (!word.length)
		return fail(parser);
	if (isdigit((uint8_t)word.bytes[0]))
		return parse_number(parser, word);
	if (pd_text_is(word, "REC") && accept_text(parser, "->"))
		return parse_field(parser);
	/* Where the pages' descriptors start is not recorded. As in perf, a page is then its
	 * number. */
	if (pd_text_is_among(word, PD_TEXT("false,true,vmemmap_base")))
		return add_int(parser, word.bytes[0] == 't');
	return accept_text(parser, "(") ? parse_call(parser, word) : add_unknown(parser);
}

static uint16_t parse_postfix(struct parser *parser)
{
	uint16_t operand = parse_primary(parser);

	while (accept_text(parser, "[")) {
		uint16_t index = parse_expression(parser);

		expect(parser, "]");
		operand = add(parser, (struct pd_print_node){
					      .op = PD_PRINT_INDEX,
					      .first = chain(parser, operand, index),
					      .size = node_at(parser, operand)->size,
					      .is_signed = node_at(parser, operand)->is_signed });
	}
	return operand;
}

/* Each of these operators is a binary one with a constant. */
static uint16_t parse_unary(struct parser *parser)
{
	char sign = peek(parser);
	uint16_t result;

	if (++parser->depth > MAX_DEPTH)
		return fail(parser);
	if (sign && strchr("-~!+&", sign)) {
		take_character(parser);
		result = parse_unary(parser);
		if (sign == '!')
			result = add_binary(parser, PD_OPERATOR('=', '='), result,
					    add_int(parser, 0));
		else if (sign == '-' || sign == '~')
			result = add_binary(parser, sign == '-' ? '*' : '^', result,
					    add_int(parser, -1));
	} else {
		result = parse_postfix(parser);
	}
	parser->depth--;
	return result;
}

static uint16_t parse_binary(struct parser *parser, unsigned least_rank)
{
	static const struct {
		char sign[3];
		uint8_t rank;
	} operators[] = { { "||", 1 }, { "&&", 2 }, { "==", 6 }, { "!=", 6 }, { "<=", 7 },
			  { ">=", 7 }, { "<<", 8 }, { ">>", 8 }, { "|", 3 },  { "^", 4 },
			  { "&", 5 },  { "<", 7 },  { ">", 7 },  { "+", 9 },  { "-", 9 },
			  { "*", 10 }, { "/", 10 }, { "%", 10 } };
	uint16_t left = parse_unary(parser);

	while (peek(parser)) {
		size_t i = 0;

		while (i < PD_COUNT(operators) &&
		       !pd_text_starts(parser->rest, pd_text_of(operators[i].sign)))
			i++;
		if (i == PD_COUNT(operators) || operators[i].rank < least_rank)
			break;
		expect(parser, operators[i].sign);
		left = add_binary(parser, PD_OPERATOR(operators[i].sign[0], operators[i].sign[1]),
				  left, parse_binary(parser, operators[i].rank + 1));
	}
	return left;
}

static uint16_t parse_expression(struct parser *parser)
{
	uint16_t condition = parse_binary(parser, 1);

	if (!accept_text(parser, "?"))
		return condition;
	if (++parser->depth > MAX_DEPTH)
		return fail(parser);
	uint16_t yes = parse_expression(parser);

	expect(parser, ":");
	uint16_t no = parse_expression(parser);
	struct pd_print_node node = common_type(parser, yes, no);

	parser->depth--;
	node.op = PD_PRINT_CHOICE;
	node.first = chain(parser, condition, chain(parser, yes, no));
	return add(parser, node);
}

void pd_print_compile(struct pd_print_program *program, struct pd_text print)
{
	struct parser parser = { program, print, .has_failed = print.length > MAX_TEXT };

	PD_PUSH(program->nodes, (struct pd_print_node){ .size = INT_SIZE });
	if (parser.has_failed || peek(&parser) != '"')
		return;
	uint16_t format = parse_string(&parser);

	for (uint16_t last = format; accept_text(&parser, ",");) {
		uint16_t argument = parse_expression(&parser);

		chain(&parser, last, argument);
		last = argument;
	}
	program->format = parser.has_failed || peek(&parser) ? 0 : format;
}

void pd_print_program_release(struct pd_print_program *program)
{
	free(program->nodes.items);
	pd_buf_release(&program->strings);
}
