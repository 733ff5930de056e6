#include "format/lines/sample_parser.h"

#include "format/lines/plain_extras.h"
#include "format/lines/sample_lists.h"

enum {
	FAMILIAR_REACH =
		4 * PD_BLOCK + sizeof(struct pd_recent_task), /* more than fields 1 to 15 */
};

/* A line that a later stage may complete has to be written anew, from all its parts. */
static inline bool is_needed_whole(unsigned needs, const struct pd_sample *sample, bool lacks_paths)
{
	return pd_only_passes_lines(needs) ? !sample->comm || !sample->path || lacks_paths
					   : needs & (PD_NEED_ANY_FRAMES | PD_NEED_LINE);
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

	if (text.length > strlen(".123456789") && text.length - PD_LAST_DIGITS <= PD_BLOCK &&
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

static inline uint64_t parse_time(struct pd_sample_parser *parser, struct pd_columns *columns)
{
	struct pd_text text = pd_column(columns, PD_COLUMN_TIME);
	uint64_t time;

	return PD_LIKELY(text.length == parser->tenth.whole_length &&
			 pd_recall_time(&parser->tenth, text.bytes, &time))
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
		pd_parse_sample_stack(parser, columns, sample);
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
		pd_parse_sample_extras(parser, columns, whole, sample);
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
	    !pd_recall_time(&parser->tenth, at, &record->time))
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
