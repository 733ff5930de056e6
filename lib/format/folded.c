/*
 * Reads `root;...;leaf VALUE` lines, and the `root;...;leaf BEFORE AFTER` of a comparison.
 *
 * A name may end in a number, so one line cannot tell the two apart. Unless the caller says which
 * it is, input is a comparison only if every line has two numbers, and lines wait until that shows.
 */
#include "format/format.h"

#include "format/complaints.h"
#include "model/event.h"
#include "model/path.h"

#include <math.h>

enum {
	MOST_FAULTS_PER_STACK = 10, /* in any long file, some line ends in a number by chance */
	FEWEST_BYTES_PER_CONTROL = 10,
};

struct folded_reader {
	struct pd_stage stage;
	struct pd_reading from;
	struct pd_record sample, other;
	struct pd_text after; /* of the line in hand, if it is yet to be given */
	size_t events_given;
	bool has_started, has_ended;
	struct pd_buf held; /* the lines that waited for the form to show */
	size_t held_given;
	uint64_t lines_of_one, lines_of_two, malformed_lines;
	double total, rounded_off;
	struct pd_buf last_stack; /* sorted lines mostly start like the one before */
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras;
};

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

static struct pd_text trimmed(struct pd_text text)
{
	while (text.length && is_blank(text.bytes[text.length - 1]))
		text.length--;
	return text;
}

/* Takes a number, and the blanks before it, off the end. Nothing if there is none. */
static struct pd_text take_value(struct pd_text *line)
{
	size_t start = line->length;
	uint64_t whole;

	while (start && !is_blank(line->bytes[start - 1]))
		start--;
	struct pd_text value = pd_text_after(*line, start);

	pd_take_prefix(&value, PD_TEXT("+"));
	if (!start || !pd_parse_scaled(value, 0, &whole))
		return PD_TEXT("");
	*line = trimmed((struct pd_text){ line->bytes, start });
	return value;
}

/* A command's name may start with '#', even with "# ", and then a function follows it. */
static bool is_ignored(struct pd_text line)
{
	if (!line.length || line.bytes[0] != '#')
		return !line.length;
	if (pd_text_starts(line, PD_TEXT("# ")) && !memchr(line.bytes, ';', line.length))
		return true;
	return !take_value(&line).length;
}

static size_t count_bytes(struct pd_text text, char wanted)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += text.bytes[i] == wanted;
	return count;
}

static size_t count_controls(struct pd_text line)
{
	size_t count = 0;

	for (size_t i = 0; i < line.length; i++)
		count += (uint8_t)line.bytes[i] < ' ' && !is_blank(line.bytes[i]);
	return count;
}

/* Almost any text ends a line in a number now and then, and so do binary files. */
bool pd_starts_as_folded(struct pd_text start, bool is_last)
{
	size_t stacks = 0, faults = 0, controls = 0;
	bool has_calls = false, starts_well = false;
	struct pd_text rest = pd_without_byte_order_mark(start), line;

	while (is_last && pd_text_split(&rest, '\n', &line)) {
		size_t own_controls = count_controls(line);

		/* A zeroed block, unlike a binary file, has no other control bytes. */
		if (own_controls && pd_is_zeroed(line) && own_controls == count_bytes(line, '\0')) {
			faults++;
			continue;
		}
		controls += own_controls;
		if (is_ignored(line = trimmed(line)))
			continue;
		bool is_stack = take_value(&line).length;

		take_value(&line);
		is_stack &= !memchr(line.bytes, '\t', line.length); /* as in a table */
		starts_well |= is_stack && !stacks && !faults;
		has_calls |= is_stack && memchr(line.bytes, ';', line.length);
		stacks += is_stack;
		faults += !is_stack && (rest.bytes || !stacks); /* the last may not be whole */
	}
	if (controls)
		return stacks && !faults && controls * FEWEST_BYTES_PER_CONTROL <= start.length;
	return stacks > faults || (stacks && faults <= MOST_FAULTS_PER_STACK * stacks &&
				   (has_calls || (starts_well && stacks > 1)));
}

/* NULL, or what is wrong with the line. */
static const char *check_line(struct folded_reader *reader, struct pd_text line)
{
	_Static_assert(PD_MAX_DEPTH == 65536, "the message states the limit");
	if (!take_value(&line).length)
		return "expected a stack, a space and a number from 0 to 2^64, as in `main;parse 12`";
	if (memchr(line.bytes, '\r', line.length))
		return "a carriage return is inside the line; lines must end in LF or CRLF";
	if (line.length >= PD_MAX_DEPTH && count_bytes(line, ';') >= PD_MAX_DEPTH)
		return "the stack has more than 65536 frames";
	if (take_value(&line).length)
		reader->lines_of_two++;
	else if (reader->from.folded_form == PD_FOLDED_DIFF)
		return "expected a stack and two numbers, as in `main;parse 12 15`";
	else
		reader->lines_of_one++;
	return NULL;
}

static bool read_line(struct folded_reader *reader, struct pd_text *line)
{
	while (!reader->from.source->diag->failed && pd_source_line(reader->from.source, line)) {
		/* One NUL may be part of a name, as between the words of a command line. */
		bool is_lost = reader->from.source->line_has_nul && pd_is_zeroed(*line);

		if (!is_lost && is_ignored(*line = trimmed(*line)))
			continue;
		const char *fault = is_lost ? PD_ZEROED_LINE : check_line(reader, *line);

		if (!fault) {
			pd_source_line_was_useful(reader->from.source);
			return true;
		}
		pd_complain(reader->from.source, &reader->malformed_lines, "%s", fault);
	}
	return false;
}

static bool next_line(struct folded_reader *reader, struct pd_text *line)
{
	if (reader->held_given == reader->held.length)
		return read_line(reader, line);
	struct pd_text rest = pd_text_after(pd_buf_text(&reader->held), reader->held_given);

	*line = rest;
	pd_text_split(&rest, '\n', line);
	reader->held_given += line->length + 1;
	return true;
}

/* The stackcollapse scripts mark a frame's kind with a suffix. */
static struct pd_frame frame_of(struct pd_names *names, struct pd_text item)
{
	struct pd_frame frame = { .inlined = pd_text_ends(item, PD_TEXT("_[i]")) };

	if (pd_text_ends(item, PD_TEXT("_[k]")))
		frame = (struct pd_frame){ .path = PD_KERNEL, .mode = PD_MODE_KERNEL };
	else if (pd_text_ends(item, PD_TEXT("_[j]")))
		frame.path = pd_intern(names, PD_TEXT(PD_JIT_DSO));
	if (item.length > 4 && (frame.inlined || frame.path))
		item.length -= 4;
	else
		frame = (struct pd_frame){ 0 };
	frame.symbol = pd_or_unknown(pd_intern_escaped(names, item));
	return frame;
}

/* Keeps the frames that `stack` shares with the last one, and returns the rest of its text. */
static struct pd_text keep_shared_frames(struct folded_reader *reader, struct pd_text stack)
{
	size_t most = PD_MIN(stack.length, reader->last_stack.length), shared = 0, skipped = 0;

	for (size_t i = 0; i < most && stack.bytes[i] == reader->last_stack.bytes[i]; i++) {
		shared += stack.bytes[i] == ';';
		skipped = stack.bytes[i] == ';' ? i + 1 : skipped;
	}
	reader->frames.count = shared;
	reader->last_stack.length = skipped;
	return pd_text_after(stack, skipped);
}

static void take_stack(struct folded_reader *reader, struct pd_text text)
{
	struct pd_text rest = keep_shared_frames(reader, text), item;
	enum pd_stack_state state = PD_STACK_NAMES_ONLY;

	pd_put_text(&reader->last_stack, rest);
	while (pd_text_split(&rest, ';', &item))
		PD_PUSH(reader->frames, frame_of(reader->from.names, item));
	/* A line tells of an inlined call only among addresses, which then are all 0. */
	PD_EACH (frame, reader->frames)
		if (frame->inlined || (frame->path && state != PD_STACK_NAMED))
			state = frame->inlined ? PD_STACK_NAMED : PD_STACK_NAMES_AND_PATHS;
	pd_stack_set(&reader->sample.sample.stack, reader->frames.items, reader->frames.count,
		     state);
	pd_set_own_frame(&reader->sample.sample, reader->frames.items[reader->frames.count - 1]);
}

/* Most tools fold numbers of samples, so a whole value is a count as well as a period. */
static struct pd_record *give_sample(struct folded_reader *reader, const char *event,
				     struct pd_text value)
{
	struct pd_sample *sample = &reader->sample.sample;

	sample->event = pd_intern(reader->from.names, pd_text_of(event));
	sample->is_total = true;
	sample->extras = (struct pd_text){ 0 };
	if (!pd_parse_decimal(value, &sample->period)) {
		pd_parse_scaled(value, 0, &sample->period);
		reader->extras.length = 0;
		pd_putf(&reader->extras, PD_FOLDED_FRACTION "=%.*s", PD_TEXT_ARGS(value));
		double exact =
			strtod(pd_buf_string(&reader->extras) + sizeof(PD_FOLDED_FRACTION), NULL);

		reader->rounded_off += fabs(exact - (double)sample->period);
		if (exact != (double)sample->period)
			sample->extras = pd_buf_text(&reader->extras);
	}
	sample->count = sample->extras.length ? 1 : sample->period;
	reader->total += (double)sample->period;
	return &reader->sample;
}

static bool is_comparison(const struct folded_reader *reader)
{
	return reader->from.folded_form == PD_FOLDED_DIFF ||
	       (reader->from.folded_form == PD_FOLDED_EITHER && !reader->lines_of_one &&
		reader->lines_of_two);
}

static struct pd_record *give_start(struct folded_reader *reader)
{
	struct pd_text line;

	while (reader->from.folded_form == PD_FOLDED_EITHER && !reader->lines_of_one &&
	       read_line(reader, &line)) {
		pd_put_text(&reader->held, line);
		pd_put_char(&reader->held, '\n');
	}
	reader->has_started = true;
	reader->other = pd_record_of(PD_START);
	return &reader->other;
}

static struct pd_record *give_event(struct folded_reader *reader)
{
	bool is_after = reader->events_given++;
	const char *name = !is_comparison(reader) ? PD_FOLDED
			   : is_after             ? PD_FOLDED_AFTER
						  : PD_FOLDED_BEFORE;

	reader->other = pd_record_of(PD_EVENT);
	reader->other.event.name = pd_intern(reader->from.names, pd_text_of(name));
	reader->other.event.details = PD_TEXT(PD_EVENT_SOURCE "=" PD_FOLDED);
	return &reader->other;
}

static struct pd_record *give_end(struct folded_reader *reader)
{
	const struct pd_source *source = reader->from.source;
	bool is_far_off = 100 * reader->rounded_off > reader->total &&
			  !(reader->from.needs & (PD_NEED_LINE | PD_NEED_FRACTIONS));

	reader->has_ended = true;
	if (source->diag->failed)
		return NULL;
	pd_sum_up_complaints(source, reader->malformed_lines);
	if (reader->from.folded_form == PD_FOLDED_EITHER && reader->lines_of_one &&
	    reader->lines_of_two > reader->lines_of_one)
		pd_say(source->diag, PD_WARNING,
		       "%s: most lines end in two numbers but not all, so the first is read as part of a "
		       "name: choose with --diff or --no-diff",
		       source->name);
	if (reader->rounded_off > 0 && !(reader->from.needs & PD_NEED_FRACTIONS))
		pd_say(source->diag, is_far_off ? PD_LOSS : PD_WARNING,
		       "%s: periods are whole numbers, so fractions were rounded, by %g in "
		       "total; multiply the values first",
		       source->name, reader->rounded_off);
	if (!reader->lines_of_one && !reader->lines_of_two &&
	    reader->from.folded_form != PD_FOLDED_DIFF)
		pd_fail(source->diag, "%s: no line is a folded stack", source->name);
	reader->other = pd_record_of(PD_END);
	return is_far_off || reader->malformed_lines || source->is_cut ? NULL : &reader->other;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct folded_reader *reader = (struct folded_reader *)stage;
	struct pd_text line, value = reader->after;

	if (!reader->has_started)
		return give_start(reader);
	if (reader->events_given <= is_comparison(reader))
		return give_event(reader);
	reader->after.length = 0;
	if (value.length)
		return give_sample(reader, PD_FOLDED_AFTER, value);
	if (reader->has_ended)
		return NULL;
	if (!next_line(reader, &line))
		return give_end(reader);
	value = take_value(&line);
	if (is_comparison(reader)) {
		reader->after = value;
		value = take_value(&line);
	}
	take_stack(reader, line);
	return give_sample(reader, is_comparison(reader) ? PD_FOLDED_BEFORE : PD_FOLDED, value);
}

static void release(struct pd_stage *stage)
{
	struct folded_reader *reader = (struct folded_reader *)stage;

	pd_buf_release(&reader->held);
	pd_buf_release(&reader->last_stack);
	pd_buf_release(&reader->extras);
	free(reader->frames.items);
}

struct pd_stage *pd_folded_reader_new(const struct pd_reading *reading)
{
	struct folded_reader *reader = PD_NEW(folded_reader);

	reader->stage = (struct pd_stage){ .next = next, .release = release };
	reader->from = *reading;
	reader->sample = pd_record_of(PD_SAMPLE);
	return &reader->stage;
}
