/* A pprof profile as records. Each of its rows gives a sample for each of its events. */
#include "format/format.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "format/pprof/proto.h"
#include "format/pprof/tables.h"
#include "model/extras.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	LONGEST_LABELS = 1 << 20
};

struct event {
	pd_name name, unit;
	pd_name count_name; /* of the type before, if that counts this one's samples */
	size_t value;       /* its place among a row's values */
	uint64_t scale;     /* to nanoseconds; 0 if it is no time */
};

struct reader {
	struct pd_stage stage;
	struct pd_reading reading;
	struct pd_pprof_tables tables;
	enum {
		UNOPENED,
		IN_HEAD,
		IN_ROWS,
		CLOSED
	} state;
	struct pd_record record;

	PD_VEC(struct event) events;
	size_t type_count, default_event;
	bool is_our_export;
	bool has_added_calls; /* which the stacks that we exported did not have */
	size_t next_event, next_mapping;

	/* pprof's own word for a row is a sample. */
	struct pd_pprof_walk rows;
	struct pd_record row; /* all but the event, the count and the period */
	PD_VEC(struct pd_frame) frames;
	PD_VEC(uint64_t) values;
	struct pd_buf extras, details;
	bool has_row;
	uint64_t bad_rows, bad_values;
};

static struct pd_text text_of(const struct reader *reader, pd_name name)
{
	return pd_name_text(reader->reading.names, name);
}

static uint64_t nanoseconds_in(struct pd_text unit)
{
	static const struct {
		char word[12], symbol[4];
		uint64_t scale;
	} units[] = {
		{ "nanosecond", "ns", 1 },
		{ "microsecond", "us", 1000 },
		{ "millisecond", "ms", 1000000 },
		{ "second", "s", PD_NANOSECONDS },
		{ "minute", "min", 60 * PD_NANOSECONDS },
		{ "hour", "hr", 3600 * PD_NANOSECONDS },
	};
	struct pd_text singular = { unit.bytes, unit.length - pd_text_ends(unit, PD_TEXT("s")) };

	for (size_t i = 0; i < PD_COUNT(units); i++)
		if (pd_text_is(singular, units[i].word) || pd_text_is(unit, units[i].symbol))
			return units[i].scale;
	return 0;
}

static bool is_our_pair(struct pd_text count, struct pd_text value)
{
	return pd_text_starts(count, value) &&
	       pd_text_is(pd_text_after(count, value.length), "_samples");
}

static bool counts(const struct reader *reader, const struct event *earlier, pd_name type)
{
	struct pd_text count = text_of(reader, earlier->name), value = text_of(reader, type);

	return !earlier->count_name && !earlier->unit &&
	       (is_our_pair(count, value) ||
		(pd_text_is(count, "samples") && pd_text_is(value, "cpu")));
}

static bool add_type(struct reader *reader, const struct pd_pprof_walk *field)
{
	uint64_t numbers[PD_PPROF_FIELDS] = { 0 };
	struct event event = { .value = reader->type_count++ };
	size_t count = reader->events.count;

	if (!pd_pprof_numbers(&reader->tables, field, PD_PPROF_TYPE, numbers) ||
	    !pd_pprof_string(&reader->tables, field->at, numbers[TYPE_NAME], &event.name) ||
	    !pd_pprof_string(&reader->tables, field->at, numbers[TYPE_UNIT], &event.unit))
		return false;
	event.name = pd_or_unknown(event.name);
	event.scale = nanoseconds_in(text_of(reader, event.unit));
	if (pd_text_is(text_of(reader, event.unit), "count"))
		event.unit = PD_NONE;
	if (count && counts(reader, &reader->events.items[count - 1], event.name))
		event.count_name = reader->events.items[--reader->events.count].name;
	PD_PUSH(reader->events, event);
	return reader->events.count <= PD_MAX_EVENTS ||
	       pd_fail(reader->reading.source->diag,
		       "%s: offset 0x%tx: more events than the limit of %d",
		       reader->reading.source->name, field->at - reader->tables.profile.bytes,
		       PD_MAX_EVENTS);
}

/* Later stages know an event by its name, and must never add two together. */
static void number_namesakes(struct reader *reader)
{
	PD_LOCAL(pd_map) uses = { 0 };
	PD_LOCAL(pd_buf) name = { 0 };

	PD_EACH (event, reader->events) {
		pd_name plain = event->name;

		while (pd_map_get(&uses, event->name)) {
			uint64_t number = pd_map_get(&uses, plain) + 1;

			pd_map_set(&uses, plain, number);
			name.length = 0;
			pd_put_text(&name, text_of(reader, plain));
			pd_putf(&name, "#%" PRIu64, number);
			event->name = pd_intern(reader->reading.names, pd_buf_text(&name));
		}
		pd_map_set(&uses, event->name, 1);
	}
}

/* Our exports have a pair of types for each event. A last type may repeat one's samples. */
static void note_our_export(struct reader *reader)
{
	size_t pairs = 0;

	PD_EACH (event, reader->events) {
		if (!is_our_pair(text_of(reader, event->count_name), text_of(reader, event->name)))
			break;
		pairs++;
	}
	const struct event *last = &reader->events.items[reader->events.count - 1];

	if (pairs && pairs + 1 == reader->events.count && !last->count_name &&
	    pd_text_is(text_of(reader, last->name), "samples"))
		reader->events.count--;
	reader->is_our_export = pairs == reader->events.count;
}

static bool is_added_calls_comment(const struct reader *reader, uint64_t string)
{
	return string < reader->tables.strings.count &&
	       pd_text_is(text_of(reader, reader->tables.strings.items[string]),
			  ADDED_CALLS_COMMENT);
}

static bool add_events(struct reader *reader)
{
	struct pd_pprof_walk walk = pd_pprof_walk_over(reader->tables.profile, PD_PPROF_PROFILE);
	pd_name preferred = PD_NONE;

	while (pd_pprof_next_field(&walk)) {
		if (walk.field == PROFILE_SAMPLE_TYPE && !add_type(reader, &walk))
			return false;
		if (walk.field == PROFILE_DEFAULT_TYPE)
			pd_pprof_string(&reader->tables, walk.at, walk.number, &preferred);
		if (walk.field == PROFILE_COMMENT)
			reader->has_added_calls |= is_added_calls_comment(reader, walk.number);
	}
	if (!reader->events.count)
		return pd_pprof_complain(&reader->tables, reader->tables.profile.bytes,
					 "the profile has no sample type");
	note_our_export(reader);
	reader->default_event = reader->events.count - 1;
	for (size_t i = reader->events.count; i--;) {
		const struct event *event = &reader->events.items[i];

		if (preferred && (event->name == preferred || event->count_name == preferred))
			reader->default_event = i;
	}
	number_namesakes(reader);
	return true;
}

static bool parse_id(struct pd_text text, int32_t *id)
{
	bool is_negative = pd_text_starts(text, PD_TEXT("-"));
	uint64_t number;

	if (!pd_parse_decimal(pd_text_after(text, is_negative), &number) || number > INT32_MAX)
		return false;
	*id = is_negative ? -(int32_t)number : (int32_t)number;
	return true;
}

static void put_extra(struct pd_buf *extras, struct pd_text name, struct pd_text value)
{
	pd_put_repeated(extras, '\t', !!extras->length);
	size_t start = extras->length;

	for (struct pd_text rest = name; rest.length;) {
		struct pd_character next = pd_take_character(&rest);
		bool is_fit = next.is_valid &&
			      (next.code >= 0x80 || isalnum((int)next.code) || next.code == '.');

		pd_put_text(extras, is_fit ? next.text : PD_TEXT("_"));
	}
	if (!name.length ||
	    pd_text_is_among(pd_text_after(pd_buf_text(extras), start),
			     PD_TEXT(PD_MEMBER_FIELDS "," PD_STACK_MEMBER_FIELD ",pid,tid")))
		pd_put_char(extras, '_');
	pd_put_char(extras, '=');
	pd_put_escaped(extras, value, PD_ESCAPE_FIELD);
}

static bool add_label(struct reader *reader, const struct pd_pprof_walk *field)
{
	uint64_t numbers[PD_PPROF_FIELDS] = { 0 };
	char digits[PD_LONGEST_NUMBER];
	pd_name key, string;

	if (!pd_pprof_numbers(&reader->tables, field, PD_PPROF_LABEL, numbers) ||
	    !pd_pprof_string(&reader->tables, field->at, numbers[LABEL_KEY], &key) ||
	    !pd_pprof_string(&reader->tables, field->at, numbers[LABEL_STRING], &string))
		return false;
	struct pd_text name = text_of(reader, key), value = text_of(reader, string);

	if (!numbers[LABEL_STRING])
		value = (struct pd_text){
			digits, pd_write_signed(digits, (int64_t)numbers[LABEL_NUMBER]) - digits
		};
	if (pd_text_is(name, "comm"))
		reader->row.sample.comm = pd_intern(reader->reading.names, value);
	else if (!(pd_text_is(name, "pid") && parse_id(value, &reader->row.pid)) &&
		 !(pd_text_is(name, "tid") && parse_id(value, &reader->row.tid)))
		put_extra(&reader->extras, name, value);
	return reader->extras.length <= LONGEST_LABELS ||
	       pd_pprof_complain(&reader->tables, field->at,
				 "a sample's labels are over the limit of %d MiB",
				 LONGEST_LABELS >> 20);
}

static void set_own_place(struct reader *reader, const struct pd_pprof_location *leaf)
{
	struct pd_sample *sample = &reader->row.sample;
	/* pprof charges the innermost inlined function, and a recording the one that holds it. */
	size_t own = leaf->first + (reader->is_our_export ? leaf->depth - 1 : 0);
	const struct pd_frame *frame = &reader->tables.frames.items[own];

	sample->symbol = frame->symbol;
	sample->path = frame->path;
	sample->mode = frame->mode;
	sample->ip = frame->ip;
	sample->has_ip = frame->ip;
	sample->srcline = reader->tables.frames.items[leaf->first].srcline;
	/* A line that our export lacks was sought, and not found. */
	if (reader->is_our_export && reader->reading.needs & PD_NEED_SRCLINE &&
	    (leaf->is_mapped || frame->path == PD_UNKNOWN))
		sample->srcline = pd_or_unknown(sample->srcline);
}

/* Locations come leaf first, so the frames are filled in from their end. */
static bool add_frames(struct reader *reader, const struct pd_pprof_walk *field)
{
	struct pd_pprof_tables *tables = &reader->tables;
	const struct pd_pprof_location *location =
		pd_pprof_location(tables, field->at, field->number);
	struct pd_stack *stack = &reader->row.sample.stack;

	if (!location || !pd_pprof_spend(tables, field->at, location->depth))
		return false;
	if (location->depth > PD_MAX_DEPTH - stack->depth)
		return pd_pprof_complain(tables, field->at,
					 "a stack is over the limit of %d frames", PD_MAX_DEPTH);
	if (!stack->depth)
		set_own_place(reader, location);
	struct pd_frame *root = reader->frames.items + PD_MAX_DEPTH - stack->depth;

	const struct pd_frame *innermost = &tables->frames.items[location->first];
	size_t depth = reader->has_added_calls ? 1 : location->depth;
	/* We export a caller's address one byte back, in its call. */
	bool is_in_call = reader->is_our_export && location->is_mapped && stack->depth &&
			  root->mode == innermost->mode;
	bool keeps_lines = reader->reading.needs & (PD_NEED_FRAME_LINES | PD_NEED_PLACES);

	for (size_t i = 0; i < depth; i++) {
		*--root = innermost[location->depth - depth + i];
		root->ip += is_in_call;
		root->srcline = keeps_lines ? pd_or_unknown(innermost[i].srcline) : PD_NONE;
	}
	pd_stack_set(stack, root, stack->depth + depth, PD_STACK_NAMED);
	return true;
}

static bool parse_row(struct reader *reader)
{
	struct pd_pprof_walk walk = pd_pprof_walk_over(reader->rows.bytes, PD_PPROF_SAMPLE);

	reader->row = pd_record_of(PD_SAMPLE);
	reader->row.sample.symbol = reader->row.sample.path = PD_UNKNOWN;
	reader->row.sample.is_total = true;
	reader->values.count = reader->extras.length = 0;
	while (pd_pprof_next_field(&walk)) {
		if (walk.field == SAMPLE_VALUES)
			PD_PUSH(reader->values, walk.number);
		else if (!(walk.field == SAMPLE_LABEL ? add_label : add_frames)(reader, &walk))
			return false;
	}
	if (reader->extras.length)
		reader->row.sample.extras = pd_buf_text(&reader->extras);
	return pd_pprof_ended_well(&reader->tables, &walk) &&
	       (reader->values.count == reader->type_count ||
		pd_pprof_complain(&reader->tables, reader->rows.at,
				  "a sample has %zu values for %zu types", reader->values.count,
				  reader->type_count));
}

static bool take_row(struct reader *reader)
{
	while (!reader->reading.source->diag->failed && pd_pprof_next_field(&reader->rows)) {
		if (reader->rows.field != PROFILE_SAMPLE)
			continue;
		if (parse_row(reader))
			return true;
		reader->bad_rows++;
	}
	return false;
}

/* False if the row has nothing for this event. */
static bool make_sample(struct reader *reader, const struct event *event)
{
	struct pd_sample *sample = &reader->record.sample;
	const uint64_t *value = &reader->values.items[event->value];
	uint64_t count = event->count_name ? value[-1] : !!*value, period;
	bool is_negative = (*value | count) > INT64_MAX;

	if (!*value && !count)
		return false;
	if (is_negative || __builtin_mul_overflow(*value, PD_MAX(event->scale, 1), &period)) {
		if (!reader->bad_values++)
			pd_pprof_complain(
				&reader->tables, reader->rows.at, "a value is %s",
				is_negative
					? "negative, as in a difference of profiles; give pd-diff the "
					  "two original profiles"
					: "2^64 nanoseconds or more");
		return false;
	}
	reader->record = reader->row;
	sample->event = event->name;
	sample->count = count;
	sample->period = period;
	return pd_pprof_spend(&reader->tables, reader->rows.at,
			      sample->stack.depth + sample->extras.length);
}

static bool next_sample(struct reader *reader)
{
	for (; reader->has_row; reader->has_row = take_row(reader), reader->next_event = 0)
		while (reader->next_event < reader->events.count &&
		       !reader->reading.source->diag->failed)
			if (make_sample(reader, &reader->events.items[reader->next_event++]))
				return true;
	return false;
}

static bool next_event(struct reader *reader)
{
	struct pd_buf *details = &reader->details;

	if (reader->next_event == reader->events.count)
		return false;
	const struct event *event = &reader->events.items[reader->next_event];

	details->length = 0;
	pd_put_string(details, "from=pprof");
	if (event->unit)
		put_extra(details, PD_TEXT("unit"),
			  event->scale ? PD_TEXT("ns") : text_of(reader, event->unit));
	if (reader->next_event++ == reader->default_event)
		pd_put_string(details, "\tdefault=1");
	reader->record = pd_record_of(PD_EVENT);
	reader->record.event.name = event->name;
	reader->record.event.details = pd_buf_text(details);
	return true;
}

static bool next_build_id(struct reader *reader)
{
	while (reader->next_mapping < reader->tables.mappings.count) {
		const struct pd_pprof_mapping *mapping =
			&reader->tables.mappings.items[reader->next_mapping++];

		if (!mapping->build_id.length)
			continue;
		reader->record = pd_record_of(PD_BUILD_ID);
		reader->record.file.path = mapping->path;
		reader->record.file.build_id = mapping->build_id;
		reader->record.file.mode = mapping->mode;
		return true;
	}
	return false;
}

static bool is_damaged(const struct reader *reader)
{
	return reader->tables.is_cut || reader->tables.complaints;
}

/* Looks as far as the first whole row, so that a hopeless profile gives no record. */
static bool open_profile(struct reader *reader)
{
	struct pd_source *source = reader->reading.source;

	if (!pd_pprof_tables_load(&reader->tables, source, reader->reading.names))
		return false;
	PD_RESERVE(reader->frames, PD_MAX_DEPTH);
	reader->rows = pd_pprof_walk_over(reader->tables.profile, PD_PPROF_PROFILE);
	reader->has_row = add_events(reader) && take_row(reader);
	if (!reader->has_row && is_damaged(reader))
		pd_fail(source->diag, "%s: no sample of this pprof profile is intact",
			source->name);
	reader->record = pd_record_of(PD_START);
	return !source->diag->failed;
}

static bool close_profile(struct reader *reader)
{
	struct pd_source *source = reader->reading.source;

	if (source->diag->failed)
		return false;
	if (reader->bad_rows)
		pd_say(source->diag, PD_LOSS, "%s: samples left out as damaged: %" PRIu64,
		       source->name, reader->bad_rows);
	if (reader->bad_values)
		pd_say(source->diag, PD_LOSS,
		       "%s: values left out as negative or too large: %" PRIu64, source->name,
		       reader->bad_values);
	reader->record = pd_record_of(PD_END);
	return !is_damaged(reader);
}

static bool advance(struct reader *reader)
{
	if (reader->state == UNOPENED) {
		reader->state = IN_HEAD;
		return open_profile(reader);
	}
	if (reader->state == IN_HEAD) {
		if (next_event(reader) || next_build_id(reader))
			return true;
		reader->state = IN_ROWS;
		reader->next_event = 0;
	}
	if (reader->state == CLOSED)
		return false;
	if (next_sample(reader))
		return true;
	reader->state = CLOSED;
	return close_profile(reader);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct reader *reader = (struct reader *)stage;

	return advance(reader) ? &reader->record : NULL;
}

static void release(struct pd_stage *stage)
{
	struct reader *reader = (struct reader *)stage;

	pd_pprof_tables_release(&reader->tables);
	free(reader->events.items);
	free(reader->frames.items);
	free(reader->values.items);
	pd_buf_release(&reader->extras);
	pd_buf_release(&reader->details);
}

struct pd_stage *pd_pprof_reader_new(const struct pd_reading *reading)
{
	struct reader *reader = PD_NEW(reader);

	reader->stage = (struct pd_stage){ .next = next, .release = release };
	reader->reading = *reading;
	return &reader->stage;
}
