/* The text that perf script prints, as samples that have their names. */
#include "format/format.h"

#include "format/complaints.h"
#include "format/script/assembly.h"
#include "format/script/words.h"
#include "model/info.h"

#include <ctype.h>
#include <inttypes.h>

#define NO_SUCH_LINE "this is neither a sample nor a frame of perf script"

enum {
	MOST_MESSAGES = 50 /* lines before the first sample */
};

enum state {
	BETWEEN_SAMPLES,
	IN_SAMPLE,
	AFTER_BLANK, /* the sample is whole, unless the blank line was a stray one */
	SKIPPING,    /* the lines that belong to a malformed one, or to a side record */
};

struct event {
	bool is_announced;
	unsigned parts; /* of its last sample */
};

struct reader {
	struct pd_stage stage;
	struct pd_source *source;
	uint64_t complaints;
	bool started, ended, in_cmdline, said_ambiguous, said_gap;
	struct pd_record other; /* than a sample */

	struct pd_text line;
	struct pd_heading heading; /* of the line */
	bool heading_waits;        /* for the sample before it to be given */

	enum state state;
	struct pd_assembly assembly;
	uint64_t first_line;
	bool awaits_stack; /* the heading looks as it does above one */
	bool needs_frames; /* to be a sample at all */
	bool sample_waits; /* for its event to be given */

	/* What earlier samples had. */
	PD_VEC(struct event) events; /* by name */
	size_t event_count;
	unsigned last_parts, all_parts;
};

/* A comm too may start with #. */
static bool is_comment(struct pd_text line, unsigned usual)
{
	struct pd_heading heading;

	return line.bytes[0] == '#' && (line.length == 1 || line.bytes[1] == ' ' ||
					!pd_parse_heading(line, usual, &heading) ||
					!(heading.is_sure || heading.columns == usual));
}

static bool is_blank(struct pd_text line)
{
	while (line.length && isspace((uint8_t)line.bytes[line.length - 1]))
		line.length--;
	return !line.length;
}

static bool is_aligned_frame(struct pd_text line)
{
	uint64_t ip;

	return line.bytes[0] == '\t' &&
	       pd_first_word(pd_text_after(line, 1)).width == PD_ADDRESS_WIDTH &&
	       pd_word_is_address(pd_first_word(pd_text_after(line, 1)), &ip);
}

static bool could_be_folded(struct pd_text line, const struct pd_heading *heading)
{
	struct pd_text words = pd_without_blanks(line);
	const char *space = memrchr(words.bytes, ' ', words.length);
	uint64_t count;

	if (heading->columns & PD_HAS_TIME ? heading->is_aligned || heading->event.length
					   : heading->is_aligned && line.bytes[0] == ' ')
		return false;
	return space && pd_parse_scaled(pd_text_after(words, space + 1 - words.bytes), 0, &count);
}

static bool starts_with_sample(struct pd_text start, bool is_last)
{
	struct pd_heading heading;
	struct pd_text line;
	bool needs_frame = false, follows_zeros = false;

	if (pd_text_starts(start, PD_TEXT("\xef\xbb\xbf")))
		start = pd_text_after(start, 3);
	while (pd_text_split(&start, '\n', &line) && (start.bytes || is_last)) {
		while (pd_text_ends(line, PD_TEXT("\r")))
			line.length--;
		if (pd_text_starts(line, PD_TEXT("# captured on")))
			return true;
		if (is_blank(line) || is_comment(line, 0) ||
		    (follows_zeros && line.bytes[0] == '\t'))
			continue;
		if (!follows_zeros && pd_is_zeroed(line)) {
			follows_zeros = true;
			continue;
		}
		if (needs_frame || line.bytes[0] == '\t')
			return is_aligned_frame(line);
		if (memchr(line.bytes, '\0', line.length) || !pd_parse_heading(line, 0, &heading))
			return false;
		if (heading.is_sure && !could_be_folded(line, &heading))
			return true;
		needs_frame = true;
	}
	return false;
}

/* Messages, as from 2>&1, may come first. Only a heading that leaves no doubt outweighs them. */
static bool has_sample_after_messages(struct pd_text start, bool is_last)
{
	struct pd_heading heading;
	struct pd_text line;

	for (int i = 0;
	     i <= MOST_MESSAGES && pd_text_split(&start, '\n', &line) && (start.bytes || is_last);
	     i++) {
		if (is_blank(line))
			continue;
		if (memchr(line.bytes, '\0', line.length))
			return false;
		if (!is_comment(line, 0) && pd_parse_heading(line, 0, &heading) &&
		    heading.is_sure && (heading.columns & PD_HAS_TIME) && heading.event.length)
			return true;
	}
	return false;
}

bool pd_starts_as_script(struct pd_text start, bool is_last)
{
	return starts_with_sample(start, is_last) || has_sample_after_messages(start, is_last);
}

static void refuse(struct reader *reader, const char *why)
{
	pd_complain(reader->source, &reader->complaints, "%s", why);
	reader->state = SKIPPING;
}

static void warn(const struct reader *reader, const char *why)
{
	pd_say(reader->source->diag, PD_WARNING, "%s:%" PRIu64 ": %s", reader->source->name,
	       reader->source->line_number, why);
}

static bool is_in_sample(const struct reader *reader)
{
	return reader->state == IN_SAMPLE || reader->state == AFTER_BLANK;
}

static void start_sample(struct reader *reader)
{
	const struct pd_heading *heading = &reader->heading;

	pd_assembly_start(&reader->assembly, heading);
	unsigned parts = reader->assembly.parts;

	reader->state = IN_SAMPLE;
	reader->first_line = reader->source->line_number;
	reader->needs_frames = !heading->is_sure;
	reader->awaits_stack = !heading->comm_is_padded && !(parts & PD_HAS_PLACE) &&
			       (parts & (PD_HAS_COMM | PD_HAS_TIME | PD_HAS_EVENT));
	if ((parts & PD_HAS_PAYLOAD) && (reader->last_parts & ~parts & PD_HAS_EVENT))
		refuse(reader, "the sample has no event, unlike the one before");
}

/* The sample, or first its event if that is new. NULL if it is none after all. */
static struct pd_record *finish_sample(struct reader *reader)
{
	struct pd_sample *sample = &reader->assembly.record.sample;
	struct event *event = PD_SLOT(reader->events, sample->event);

	reader->state = BETWEEN_SAMPLES;
	if (reader->needs_frames && !reader->assembly.frames.count) {
		struct pd_source then = { .name = reader->source->name,
					  .line_number = reader->first_line,
					  .diag = reader->source->diag };

		pd_complain(&then, &reader->complaints, NO_SUCH_LINE);
		return NULL;
	}
	pd_source_line_was_useful(reader->source);
	pd_assembly_finish(&reader->assembly);
	event->parts = reader->last_parts = reader->assembly.parts;
	reader->all_parts |= reader->last_parts;
	if (event->is_announced)
		return &reader->assembly.record;
	event->is_announced = reader->sample_waits = true;
	if (++reader->event_count > PD_MAX_EVENTS)
		pd_fail(reader->source->diag, "%s:%" PRIu64 ": more events than the limit of %d",
			reader->source->name, reader->first_line, PD_MAX_EVENTS);
	reader->other = pd_record_of(PD_EVENT);
	reader->other.event.name = sample->event;
	reader->other.event.details = PD_TEXT("from=perf-script");
	return &reader->other;
}

static struct pd_record *take_comment(struct reader *reader)
{
	static const struct {
		char prefix[16], key[12];
	} facts[] = { { "# hostname : ", PD_INFO_HOSTNAME },
		      { "# os release : ", PD_INFO_OS_RELEASE },
		      { "# arch : ", PD_INFO_ARCH } };

	for (size_t i = 0; i < PD_COUNT(facts); i++) {
		if (!pd_text_starts(reader->line, pd_text_of(facts[i].prefix)))
			continue;
		reader->other = pd_record_of(PD_INFO);
		reader->other.info.key = pd_text_of(facts[i].key);
		reader->other.info.value =
			pd_without_spaces(pd_text_after(reader->line, strlen(facts[i].prefix)));
		return &reader->other;
	}
	return NULL;
}

/* Samples have their names already, so of all side records only losses matter. */
static struct pd_record *take_side_record(struct reader *reader)
{
	struct pd_text rest = pd_without_spaces(reader->heading.rest);
	struct pd_record *lost = &reader->other;

	pd_source_line_was_useful(reader->source);
	/* Only this one goes on over more lines. */
	reader->state = pd_text_starts(rest, PD_TEXT(PD_SIDE_RECORD "NAMESPACES"))
				? SKIPPING
				: BETWEEN_SAMPLES;
	if (!pd_text_starts(rest, PD_TEXT(PD_SIDE_RECORD "LOST")))
		return NULL;
	rest = pd_after_word(rest, pd_first_word(rest));
	*lost = pd_record_of(PD_LOST);
	pd_heading_set_task(&reader->heading, lost);
	/* The line does not say of which event. */
	lost->absent.event =
		reader->event_count == 1 ? reader->assembly.record.sample.event : PD_NONE;
	if (pd_text_starts(rest, PD_TEXT("lost ")) &&
	    pd_parse_decimal(pd_text_after(rest, strlen("lost ")), &lost->absent.samples))
		return lost;
	refuse(reader, "the count of lost samples is not a number");
	return NULL;
}

static struct pd_record *take_heading(struct reader *reader)
{
	const struct pd_heading *heading = &reader->heading;

	if (!heading->columns && !heading->is_sure) {
		refuse(reader, NO_SUCH_LINE);
		return NULL;
	}
	if (pd_text_is(heading->event, PD_SIDE_RECORD))
		return take_side_record(reader);
	if (heading->is_ambiguous && heading->is_sure && !reader->said_ambiguous) {
		PD_AUTO_FREE char *why =
			pd_format("it is unclear where the comm ends; assumed it is '%.*s'. perf "
				  "script -F +pid,+tid,+time avoids this",
				  PD_TEXT_ARGS(heading->comm));

		warn(reader, why);
		reader->said_ambiguous = true;
	}
	start_sample(reader);
	return NULL;
}

static void take_frame(struct reader *reader, struct pd_text text)
{
	/* With -F ip,sym there are no headings: an empty line stands for each. */
	if (reader->state == BETWEEN_SAMPLES && !(reader->all_parts & PD_HEADING_COLUMNS) &&
	    reader->source->line_number > 1) {
		reader->heading = pd_empty_heading();
		start_sample(reader);
	} else if (reader->state == AFTER_BLANK && !reader->said_gap) {
		warn(reader, "frames follow an empty line; they were read as part of the sample "
			     "before");
		reader->said_gap = true;
	}
	if (reader->state == SKIPPING)
		return;
	if (reader->state == BETWEEN_SAMPLES)
		refuse(reader, "the frame belongs to no sample");
	else if (reader->assembly.frames.count == PD_MAX_DEPTH)
		refuse(reader, "the stack has more frames than the limit of 65536");
	else if (!pd_assembly_add_frame(&reader->assembly, text))
		refuse(reader, "the frame does not start with an address in hex");
	else
		reader->state = IN_SAMPLE;
	reader->all_parts |= reader->assembly.parts & PD_HAS_PATH;
}

/* One whose tab was lost or turned into spaces. */
static bool is_loose_frame(const struct reader *reader)
{
	const struct pd_heading *heading = &reader->heading;
	uint64_t ip;

	if (heading->is_sure && (heading->columns & (PD_HAS_TIME | PD_HAS_EVENT)))
		return false;
	return (reader->state == SKIPPING ||
		(reader->state == IN_SAMPLE && !(reader->assembly.parts & PD_HAS_PLACE))) &&
	       (reader->awaits_stack || reader->assembly.frames.count) &&
	       pd_word_is_address(pd_first_word(reader->line), &ip);
}

/* It spoils the sample in hand, unless that had all its lines. */
static struct pd_record *take_zeroed_line(struct reader *reader)
{
	bool is_whole = reader->state == AFTER_BLANK ||
			(reader->state == IN_SAMPLE && !reader->awaits_stack &&
			 !reader->assembly.frames.count);
	struct pd_record *before = is_whole ? finish_sample(reader) : NULL;

	refuse(reader, PD_ZEROED_LINE);
	return before;
}

static struct pd_record *take_line(struct reader *reader)
{
	struct pd_text line = reader->line;
	struct pd_heading *heading = &reader->heading;
	bool in_sample = is_in_sample(reader), is_unfinished = reader->source->line_is_unfinished;
	unsigned usual =
		(in_sample ? reader->assembly.parts : reader->last_parts) & PD_HEADING_COLUMNS;

	if (PD_UNLIKELY(reader->source->line_has_nul))
		return take_zeroed_line(reader);
	if (is_unfinished && memchr(line.bytes, '\r', line.length)) {
		refuse(reader, PD_CR_ALONE);
		return NULL;
	}
	if (is_blank(line) && !(is_unfinished && memchr(line.bytes, '\t', line.length))) {
		reader->state = in_sample ? AFTER_BLANK : BETWEEN_SAMPLES;
		return in_sample && !usual ? finish_sample(reader) : NULL;
	}
	/* The header's command line may go on over more lines. */
	if (PD_UNLIKELY(reader->in_cmdline) && line.bytes[0] != '#' &&
	    !(pd_parse_heading(line, 0, heading) && heading->is_sure))
		return NULL;
	reader->in_cmdline = pd_text_starts(line, PD_TEXT("# cmdline : "));
	if (PD_LIKELY(line.bytes[0] == '\t')) {
		take_frame(reader, pd_text_after(line, 1));
		return NULL;
	}
	if (is_comment(line, usual))
		return in_sample && pd_text_starts(line, PD_TEXT("# ===")) ? finish_sample(reader)
									   : take_comment(reader);
	if (!pd_parse_heading(line, usual, heading) ||
	    (!heading->is_sure && (usual & ~heading->columns & (PD_HAS_TIME | PD_HAS_EVENT))))
		*heading = pd_empty_heading();
	bool is_srcline =
		!heading->is_sure && pd_text_starts(line, PD_TEXT("  ")) && line.bytes[2] != ' ';

	if (is_loose_frame(reader))
		take_frame(reader, line);
	else if (is_srcline && in_sample &&
		 (reader->assembly.parts & (PD_HAS_PLACE | PD_HAS_FRAMES)))
		pd_assembly_add_srcline(&reader->assembly, pd_text_after(line, 2));
	else if (!heading->is_sure && reader->state == IN_SAMPLE && reader->assembly.frames.count)
		refuse(reader, NO_SUCH_LINE); /* which spoils the stack that it is in */
	else
		reader->heading_waits = !is_srcline || reader->state != SKIPPING;
	return reader->heading_waits && in_sample ? finish_sample(reader) : NULL;
}

/* A live pipe has paused, and nothing more of the sample is to be expected. */
static bool is_whole_for_now(const struct reader *reader)
{
	if (reader->source->window.length || S_ISREG(reader->source->status.st_mode) ||
	    reader->source->line_is_unfinished)
		return false;
	return reader->state == AFTER_BLANK ||
	       (reader->state == IN_SAMPLE && !reader->awaits_stack &&
		!((reader->all_parts | reader->assembly.parts) & (PD_HAS_FRAMES | PD_HAS_SRCLINE)));
}

/* A last line with no newline was cut if it has less than those like it, or half a path. */
static bool is_cut_short(struct reader *reader)
{
	unsigned parts = reader->assembly.parts;
	pd_name event = reader->assembly.record.sample.event;
	unsigned expected =
		parts & PD_HAS_EVENT ? PD_SLOT(reader->events, event)->parts : reader->last_parts;

	if (parts & (PD_HAS_PLACE | PD_HAS_FRAMES))
		expected |= (reader->all_parts & PD_HAS_PATH) |
			    (reader->assembly.opens_path ? PD_HAS_PATH : 0);
	return reader->source->line_is_unfinished && (expected & ~parts & ~PD_HAS_SRCLINE);
}

static struct pd_record *finish_input(struct reader *reader)
{
	const struct pd_source *source = reader->source;

	if (reader->state == IN_SAMPLE) {
		if (source->is_cut && !(reader->assembly.parts & PD_HAS_PLACE))
			reader->state = SKIPPING;
		else if (is_cut_short(reader))
			refuse(reader, "the last sample is truncated");
		else if (reader->assembly.frames.count && (reader->last_parts & PD_HAS_FRAMES))
			warn(reader, "no empty line ends the last stack, so it may be truncated");
	}
	if (is_in_sample(reader))
		return finish_sample(reader);
	reader->ended = true;
	pd_sum_up_complaints(source, reader->complaints);
	reader->other = pd_record_of(PD_END);
	return reader->complaints || source->is_cut ? NULL : &reader->other;
}

/* NULL if the step gave no record. */
static struct pd_record *step(struct reader *reader)
{
	struct pd_source *source = reader->source;

	if (reader->sample_waits) {
		reader->sample_waits = false;
		return &reader->assembly.record;
	}
	if (reader->heading_waits) {
		reader->heading_waits = false;
		return take_heading(reader);
	}
	if (is_whole_for_now(reader))
		return finish_sample(reader);
	if (pd_source_line(source, &reader->line) &&
	    !(source->is_cut && source->line_is_unfinished))
		return take_line(reader);
	return source->diag->failed ? NULL : finish_input(reader);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct reader *reader = (struct reader *)stage;
	struct pd_record *record = NULL;

	if (!reader->started) {
		reader->started = true;
		return &reader->other;
	}
	while (!record && !reader->ended && !reader->source->diag->failed)
		record = step(reader);
	return reader->source->diag->failed ? NULL : record;
}

static void release(struct pd_stage *stage)
{
	struct reader *reader = (struct reader *)stage;

	pd_assembly_release(&reader->assembly);
	free(reader->events.items);
}

struct pd_stage *pd_script_reader_new(const struct pd_reading *reading)
{
	struct reader *reader = PD_NEW(reader);

	reader->stage = (struct pd_stage){ .next = next, .release = release };
	reader->source = reading->source;
	reader->assembly.names = reading->names;
	reader->assembly.record = pd_record_of(PD_SAMPLE);
	reader->other = pd_record_of(PD_START);
	return &reader->stage;
}
