#include "format/lines/sample_parser.h"

#include "format/lines/plain_extras.h"

enum {
	LAST_DIGITS = 8, /* of a time */
	FAMILIAR_REACH =
		4 * PD_BLOCK + sizeof(struct pd_recent_task), /* more than fields 1 to 15 */
};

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

static __attribute__((noinline)) void
parse_stack(struct pd_sample_parser *parser, struct pd_columns *columns, struct pd_sample *sample)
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
		   pd_take_prefix(&field, PD_TEXT("stack_srclines="))) {
		/* In totals with no stack, it is a key like any other. */
		parse_srclines(names, field, &sample->stack, parser->frames.items);
	} else if (pd_find_with_slack(field, '=') == field.length) {
		return "name=value";
	} else if (whole || parser->needs & PD_NEED_EXTRAS) {
		add_extra(&parser->extras, field, &sample->extras);
	}
	return NULL;
}

static __attribute__((noinline)) void parse_extras(struct pd_sample_parser *parser,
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

/* A line that a later stage may complete has to be written anew, from all its parts. */
static inline bool is_needed_whole(unsigned needs, const struct pd_sample *sample, bool lacks_paths)
{
	return needs & PD_NEED_ANY_FRAMES ||
	       (needs & PD_NEED_LINE && (needs & (PD_NEED_SYMBOL | PD_NEED_SRCLINE) ||
					 !sample->comm || !sample->path || lacks_paths));
}

static inline bool stack_lacks_paths(const struct pd_columns *columns)
{
	return pd_is_none(pd_column(columns, PD_COLUMN_STACK_PATHS)) &&
	       !pd_is_none(pd_column(columns, PD_COLUMN_STACK_IPS));
}

static __attribute__((noinline)) uint64_t learn_time(struct pd_sample_parser *parser,
						     struct pd_columns *columns)
{
	struct pd_text text = pd_column(columns, PD_COLUMN_TIME);
	uint64_t time = pd_column_time(columns, PD_COLUMN_TIME), seconds, fraction;
	size_t point = text.length - strlen(".123456789");

	if (text.length > strlen(".123456789") && text.length - LAST_DIGITS <= PD_BLOCK &&
	    text.bytes[point] == '.' &&
	    pd_parse_decimal((struct pd_text){ text.bytes, point }, &seconds) &&
	    pd_parse_decimal(pd_text_after(text, point + 1), &fraction) &&
	    seconds < UINT64_MAX / PD_NANOSECONDS) {
		memcpy(parser->tenth.spelling, text.bytes, PD_BLOCK);
		parser->tenth.whole_length = text.length;
		parser->tenth.value = time - fraction % (PD_NANOSECONDS / 10);
	}
	return time;
}

/* Of the field that starts there, if it is as long as the last. */
PD_INLINE bool recall_time(const struct pd_sample_parser *parser, const char *field, uint64_t *time)
{
	size_t kept = parser->tenth.whole_length - LAST_DIGITS;

	if (!parser->tenth.whole_length ||
	    !pd_bits_lead(PD_BLOCK_BITS(PD_BLOCK_AT(field) == PD_BLOCK_AT(parser->tenth.spelling)),
			  kept) ||
	    !pd_parse_short_decimal((struct pd_text){ field + kept, LAST_DIGITS }, time))
		return false;
	*time += parser->tenth.value;
	return true;
}

static inline uint64_t parse_time(struct pd_sample_parser *parser, struct pd_columns *columns)
{
	struct pd_text text = pd_column(columns, PD_COLUMN_TIME);
	uint64_t time;

	return PD_LIKELY(text.length == parser->tenth.whole_length &&
			 recall_time(parser, text.bytes, &time))
		       ? time
		       : learn_time(parser, columns);
}

static __attribute__((noinline)) void
learn_task(struct pd_columns *columns, struct pd_record *record, struct pd_recent_task *recent)
{
	struct pd_text text = pd_column_run(columns, PD_COLUMN_CPU, PD_COLUMN_EVENT);

	pd_columns_get_ids(columns, record);
	record->sample.event = pd_column_name(columns, PD_COLUMN_EVENT);
	if (!record->sample.event)
		pd_column_fault(columns, PD_COLUMN_EVENT, "an event's name");
	if (columns->fault.field || text.length > sizeof(recent->spelling))
		return;
	memcpy(recent->spelling, text.bytes, text.length);
	recent->length = text.length;
	recent->cpu = record->cpu;
	recent->pid = record->pid;
	recent->tid = record->tid;
	recent->event = record->sample.event;
}

static inline void take_task(const struct pd_recent_task *recent, struct pd_record *record)
{
	record->cpu = recent->cpu;
	record->pid = recent->pid;
	record->tid = recent->tid;
	record->sample.event = recent->event;
}

static inline struct pd_recent_task *
parse_task(struct pd_sample_parser *parser, struct pd_columns *columns, struct pd_record *record)
{
	struct pd_text text = pd_column_run(columns, PD_COLUMN_CPU, PD_COLUMN_EVENT);
	const char *event = pd_column(columns, PD_COLUMN_EVENT).bytes;
	/* The cpu, and the ends of the tid and of the event. */
	uint64_t hash =
		(PD_LOAD(uint32_t, text.bytes) | (uint64_t)PD_LOAD(uint32_t, event - 5) << 32) +
		text.length;

	hash = (hash * PD_SCATTER + PD_LOAD(uint64_t, text.bytes + text.length - 7)) * PD_SCATTER;
	struct pd_recent_task *recent = &parser->recent_tasks[hash >> (64 - PD_RECENT_TASK_BITS)];

	if (PD_UNLIKELY(!pd_equal_with_slack(text,
					     (struct pd_text){ recent->spelling, recent->length })))
		learn_task(columns, record, recent);
	else
		take_task(recent, record);
	return recent;
}

/* Fields 8 and 9. Their usual forms need no call. */
static inline void parse_hit(struct pd_columns *columns, struct pd_sample *sample)
{
	struct pd_text mode = pd_column(columns, PD_COLUMN_MODE),
		       ip = pd_column(columns, PD_COLUMN_IP);

	sample->mode = mode.bytes[0] == 'u' ? PD_MODE_USER : PD_MODE_KERNEL;
	if (PD_UNLIKELY(mode.length != 1 ||
			mode.bytes[0] != (sample->mode == PD_MODE_USER ? 'u' : 'k')))
		sample->mode = pd_column_mode(columns, PD_COLUMN_MODE);
	sample->has_ip = true;
	if (PD_LIKELY(pd_parse_short_hex(ip, &sample->ip)))
		return;
	sample->has_ip = !pd_is_none(ip);
	sample->ip = sample->has_ip ? pd_column_hex(columns, PD_COLUMN_IP) : 0;
}

/* False if the line has neither symbols nor addresses of a stack. */
static inline bool check_lists(struct pd_columns *columns)
{
	if (PD_LIKELY(pd_text_is(pd_column_run(columns, PD_COLUMN_STACK, PD_COLUMN_STACK_IPS),
				 "-\t-\t-")))
		return false;
	for (size_t number = PD_COLUMN_STACK; number <= PD_COLUMN_STACK_IPS; number++)
		if (PD_UNLIKELY(!pd_column(columns, number).length))
			pd_column_fault(columns, number, "a list, or - for none");
	return !pd_is_none(pd_column(columns, PD_COLUMN_STACK)) ||
	       !pd_is_none(pd_column(columns, PD_COLUMN_STACK_IPS));
}

static __attribute__((noinline)) void learn_place(struct pd_recent_place *recent,
						  const struct pd_columns *columns,
						  const struct pd_sample *sample)
{
	struct pd_text text = pd_column_run(columns, PD_COLUMN_MODE, PD_COLUMN_STACK_IPS);

	if (columns->fault.field || text.length > sizeof(recent->spelling) || !sample->has_ip ||
	    pd_name_is_passing(columns->names, sample->comm) ||
	    pd_name_is_passing(columns->names, sample->path))
		return;
	*recent = (struct pd_recent_place){
		.ip = sample->ip,
		.hit_length = pd_column_run(columns, PD_COLUMN_MODE, PD_COLUMN_IP).length,
		.length = text.length,
		.mode = sample->mode,
		.comm = sample->comm,
		.path = sample->path,
		.symbol = sample->symbol
	};
	memcpy(recent->spelling, text.bytes, text.length);
}

static inline void take_place(const struct pd_recent_place *recent, struct pd_sample *sample)
{
	sample->mode = recent->mode;
	sample->has_ip = true;
	sample->ip = recent->ip;
	sample->comm = recent->comm;
	sample->path = recent->path;
	sample->symbol = recent->symbol;
}

/* Fields 8 to 15. Returns whether they have a stack. */
PD_INLINE bool parse_place(struct pd_sample_parser *parser, struct pd_columns *columns,
			   struct pd_sample *sample)
{
	parse_hit(columns, sample);
	sample->comm = pd_column_common_name(columns, PD_COLUMN_COMM, true);
	sample->path = pd_column_common_name(columns, PD_COLUMN_PATH, true);
	bool has_stack = check_lists(columns);
	bool whole =
		is_needed_whole(parser->needs, sample, has_stack && stack_lacks_paths(columns));
	bool is_passed_on = parser->needs & PD_NEED_LINE && !whole;
	struct pd_text symbol = pd_column(columns, PD_COLUMN_SYMBOL);

	/* A line that is just passed on needs no symbol, though an empty field is still a fault. */
	if ((!is_passed_on || !symbol.length) && !pd_is_none(symbol))
		sample->symbol = pd_column_common_name(columns, PD_COLUMN_SYMBOL, false);
	if (whole && has_stack)
		parse_stack(parser, columns, sample);
	return has_stack;
}

static __attribute__((noinline)) void parse_with_extras(struct pd_sample_parser *parser,
							struct pd_columns *columns,
							struct pd_recent_task *task,
							struct pd_sample *sample)
{
	struct pd_recent_place *place = &task->place;
	bool has_stack = false;

	if (pd_equal_with_slack(pd_column_run(columns, PD_COLUMN_MODE, PD_COLUMN_STACK_IPS),
				(struct pd_text){ place->spelling, place->length })) {
		take_place(place, sample);
		if (task->length && task != parser->last_tasks[0]) {
			parser->last_tasks[1] = parser->last_tasks[0];
			parser->last_tasks[0] = task;
		}
	} else {
		parser->last_tasks[0] = NULL;
		if (!(has_stack = parse_place(parser, columns, sample)))
			learn_place(place, columns, sample);
	}
	bool whole =
		is_needed_whole(parser->needs, sample, has_stack && stack_lacks_paths(columns));

	if (!pd_plain_extras_length(pd_columns_from(columns, PD_COLUMN_EXTRAS)))
		parse_extras(parser, columns, whole, sample);
	else if (whole || parser->needs & PD_NEED_EXTRAS)
		sample->extras = pd_columns_from(columns, PD_COLUMN_EXTRAS);
}

void pd_parse_sample(struct pd_sample_parser *parser, struct pd_columns *columns,
		     struct pd_record *record)
{
	struct pd_sample *sample = &record->sample;

	record->time = parse_time(parser, columns);
	struct pd_recent_task *recent = parse_task(parser, columns, record);

	if (!pd_parse_short_decimal(pd_column(columns, PD_COLUMN_PERIOD), &sample->period))
		sample->period = pd_column_count(columns, PD_COLUMN_PERIOD);
	record->line_head = pd_column_run(columns, 1, PD_COLUMN_IP);
	pd_sample_clear(sample);
	if (columns->fields.count >= PD_COLUMN_EXTRAS)
		return parse_with_extras(parser, columns, recent, sample);
	parser->last_tasks[0] = NULL;
	parse_place(parser, columns, sample);
}

/* Whether the text starts with those fields and a tab. */
PD_INLINE bool starts_with_fields(const char *text, const char *fields, size_t length)
{
	return text[length] == '\t' && pd_equal_with_slack((struct pd_text){ text, length },
							   (struct pd_text){ fields, length });
}

size_t pd_parse_familiar_sample(const struct pd_sample_parser *parser, struct pd_text text,
				struct pd_record *record)
{
	const struct pd_recent_task *task = parser->last_tasks[0];
	struct pd_sample *sample = &record->sample;
	const char *at = text.bytes + strlen("sample\t");

	if (text.length < FAMILIAR_REACH || at[parser->tenth.whole_length] != '\t' ||
	    !recall_time(parser, at, &record->time))
		return 0;
	at += parser->tenth.whole_length + 1;
	if (!starts_with_fields(at, task->spelling, task->length) &&
	    !((task = parser->last_tasks[1]) &&
	      starts_with_fields(at, task->spelling, task->length)))
		return 0;
	at += task->length + 1;
	struct pd_text period = { at, __builtin_ctz(PD_BLOCK_BITS(PD_BLOCK_AT(at) == '\t') |
						    1 << PD_BLOCK) };
	const struct pd_recent_place *place = &task->place;

	at += period.length + 1;
	if (!pd_parse_short_decimal(period, &sample->period) ||
	    !starts_with_fields(at, place->spelling, place->length))
		return 0;
	struct pd_text extras = pd_text_after(text, at + place->length + 1 - text.bytes);

	if (!(extras.length = pd_plain_extras_length(extras)))
		return 0;
	record->line_head = (struct pd_text){ text.bytes, at + place->hit_length - text.bytes };
	pd_sample_clear(sample);
	take_task(task, record);
	take_place(place, sample);
	if (is_needed_whole(parser->needs, sample, false) || parser->needs & PD_NEED_EXTRAS)
		sample->extras = extras;
	return extras.bytes + extras.length - text.bytes;
}

void pd_sample_parser_release(struct pd_sample_parser *parser)
{
	free(parser->frames.items);
	pd_buf_release(&parser->extras);
	pd_buf_release(&parser->registers);
	pd_buf_release(&parser->stack);
}
