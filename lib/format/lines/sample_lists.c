#include "format/lines/sample_lists.h"

#include "model/extras.h"

static size_t count_items(struct pd_text list)
{
	size_t count = 1;

	if (pd_is_none(list))
		return 0;
	for (size_t i = 0; i < list.length; i++)
		count += list.bytes[i] == ';';
	return count;
}

static void parse_symbols(struct pd_columns *columns, struct pd_frame *frame)
{
	struct pd_text rest = pd_column(columns, PD_COLUMN_STACK), item;

	for (; pd_text_split(&rest, ';', &item); frame++) {
		pd_name symbol = item.length ? pd_name_in_line(columns, item) : PD_NONE;

		frame->symbol = symbol ? symbol : PD_UNKNOWN;
	}
}

static void parse_paths(struct pd_columns *columns, struct pd_frame *frame)
{
	struct pd_text rest = pd_column(columns, PD_COLUMN_STACK_PATHS), item;
	pd_name path = PD_UNKNOWN;

	for (; pd_text_split(&rest, ';', &item); frame++) {
		if (item.length)
			path = pd_passing_name_in_line(columns, item);
		frame->path = path;
	}
}

static void parse_ips(struct pd_columns *columns, enum pd_mode own_mode, struct pd_frame *frame)
{
	struct pd_text rest = pd_column(columns, PD_COLUMN_STACK_IPS), item;
	/* Items ahead of the first prefix are the user callers of what follows it. */
	enum pd_mode mode =
		rest.bytes && memchr(rest.bytes, ':', rest.length) ? PD_MODE_USER : own_mode;
	uint64_t ip = 0;

	for (bool first = true; pd_text_split(&rest, ';', &item); frame++, first = false) {
		size_t colon = item.length > 1 && item.bytes[1] == ':'   ? 1
			       : item.length > 2 && item.bytes[2] == ':' ? 2
									 : 0;
		bool is_valid =
			!colon || pd_mode_parse((struct pd_text){ item.bytes, colon }, &mode);

		frame->inlined = !item.length && !first;
		if (!is_valid ||
		    (!frame->inlined &&
		     !pd_parse_hex_with_slack(pd_text_after(item, colon + !!colon), &ip))) {
			pd_column_fault(columns, PD_COLUMN_STACK_IPS, "a list of addresses");
			return;
		}
		frame->ip = ip;
		frame->mode = mode;
	}
}

/* By the lengths of the lists. One that is out of step with the symbols is not believed. */
static enum pd_stack_state state_of(size_t symbols, size_t paths, size_t ips)
{
	if (!symbols)
		return PD_STACK_LOCATED;
	if (paths != symbols || (ips && ips != symbols))
		return PD_STACK_NAMES_ONLY;
	return ips ? PD_STACK_NAMED : PD_STACK_NAMES_AND_PATHS;
}

__attribute__((noinline)) void pd_parse_sample_stack(struct pd_sample_parser *parser,
						     struct pd_columns *columns,
						     struct pd_sample *sample)
{
	size_t symbols = count_items(pd_column(columns, PD_COLUMN_STACK));
	size_t paths = count_items(pd_column(columns, PD_COLUMN_STACK_PATHS));
	size_t ips = count_items(pd_column(columns, PD_COLUMN_STACK_IPS));
	size_t depth = symbols ? symbols : ips;

	if (depth > PD_MAX_DEPTH) {
		pd_column_fault(columns, symbols ? PD_COLUMN_STACK : PD_COLUMN_STACK_IPS,
				"within the limit of 65536 frames");
		return;
	}
	PD_RESERVE(parser->frames, depth);
	memset(parser->frames.items, 0, depth * sizeof(struct pd_frame));
	pd_stack_set(&sample->stack, parser->frames.items, depth, state_of(symbols, paths, ips));
	if (symbols)
		parse_symbols(columns, parser->frames.items);
	if (pd_stack_has_addresses(&sample->stack))
		parse_ips(columns, sample->mode, parser->frames.items);
	if (pd_stack_has_paths(&sample->stack) && paths == depth)
		parse_paths(columns, parser->frames.items);
}

/* A list that is out of step with the stack is not believed. */
static void parse_srclines(struct pd_names *names, struct pd_text list,
			   const struct pd_stack *stack, struct pd_frame *frame)
{
	struct pd_text item;

	if (!pd_stack_has_names(stack) || count_items(list) != stack->depth)
		return;
	for (; pd_text_split(&list, ';', &item); frame++)
		frame->srcline = pd_or_unknown(pd_intern_escaped(names, item));
}

/* ABI:MASK:VALUE,VALUE... */
static bool parse_registers(struct pd_buf *values, struct pd_text text, struct pd_user_state *user)
{
	struct pd_text item;
	uint64_t value;

	if (!pd_text_split(&text, ':', &item) || !pd_parse_decimal(item, &user->abi) ||
	    !pd_text_split(&text, ':', &item) || !pd_parse_hex(item, &user->register_mask))
		return false;
	values->length = 0;
	while (user->register_mask && pd_text_split(&text, ',', &item)) {
		if (!pd_parse_hex(item, &value))
			return false;
		pd_put_u64(values, value);
	}
	user->registers = pd_buf_text(values);
	return values->length == sizeof(value) * __builtin_popcountll(user->register_mask);
}

/* Hex bytes, then "+" if they filled the copy. */
static bool parse_copied_stack(struct pd_buf *bytes, struct pd_text text,
			       struct pd_user_state *user)
{
	unsigned all_digits = 0;

	user->stack_is_full = pd_text_ends(text, PD_TEXT("+"));
	text.length -= user->stack_is_full;
	char *out = pd_buf_room(bytes, text.length / 2);

	for (size_t i = 0; i < text.length / 2; i++) {
		unsigned high = pd_hex_digit(text.bytes[2 * i]);
		unsigned low = pd_hex_digit(text.bytes[2 * i + 1]);

		all_digits |= high | low;
		out[i] = (char)(high << 4 | low);
	}
	user->stack = (struct pd_text){ out, text.length / 2 };
	return all_digits < 16 && text.length % 2 == 0;
}

/* They are borrowed from the line, unless a field between them was taken out. */
static void add_extra(struct pd_buf *copy, struct pd_text field, struct pd_text *extras)
{
	if (!extras->length) {
		*extras = field;
	} else if (!copy->length && extras->bytes + extras->length + 1 == field.bytes) {
		extras->length += 1 + field.length;
	} else {
		if (!copy->length)
			pd_put_text(copy, *extras);
		pd_put_char(copy, '\t');
		pd_put_text(copy, field);
		*extras = pd_buf_text(copy);
	}
}

/* Returns NULL, or what the field should have been. */
static const char *parse_extra(struct pd_sample_parser *parser, struct pd_names *names,
			       struct pd_text field, bool whole, struct pd_sample *sample)
{
	if (pd_take_prefix(&field, PD_TEXT("count="))) {
		sample->is_total = true;
		return pd_parse_scaled(field, 0, &sample->count) ? NULL : "count=NUMBER";
	}
	if (pd_take_prefix(&field, PD_TEXT("regs=")))
		return !whole || parse_registers(&parser->registers, field, &sample->stack.user)
			       ? NULL
			       : "regs=ABI:MASK:VALUE,...";
	if (pd_take_prefix(&field, PD_TEXT("ustack=")))
		return !whole || parse_copied_stack(&parser->stack, field, &sample->stack.user)
			       ? NULL
			       : "ustack=HEX";
	if (pd_take_prefix(&field, PD_TEXT("srcline="))) {
		sample->srcline = pd_intern_escaped(names, field);
	} else if ((sample->stack.depth || !sample->is_total) &&
		   pd_take_prefix(&field, PD_TEXT(PD_STACK_MEMBER_FIELD "="))) {
		/* In totals with no stack, it is a key like any other. */
		parse_srclines(names, field, &sample->stack, parser->frames.items);
	} else if (pd_find_with_slack(field, '=') == field.length) {
		return "name=value";
	} else if (whole || parser->needs & PD_NEED_EXTRAS) {
		add_extra(&parser->extras, field, &sample->extras);
	}
	return NULL;
}

__attribute__((noinline)) void pd_parse_sample_extras(struct pd_sample_parser *parser,
						      struct pd_columns *columns, bool whole,
						      struct pd_sample *sample)
{
	struct pd_text rest = pd_columns_from(columns, PD_COLUMN_EXTRAS), field;

	parser->extras.length = 0;
	for (size_t number = PD_COLUMN_EXTRAS; pd_split_with_slack(&rest, '\t', &field); number++) {
		const char *expected =
			field.length ? parse_extra(parser, columns->names, field, whole, sample)
				     : NULL;

		if (expected)
			pd_column_fault(columns, number, expected);
	}
}
