#include "format/lines/reader.h"

#include "base/escape.h"
#include "format/complaints.h"
#include "format/lines/bare_samples.h"
#include "format/lines/kinds.h"
#include "format/lines/record_parser.h"

#include <ctype.h>
#include <inttypes.h>

#define START_LINE PD_TEXT("#pd\t" PD_LINES_VERSION)

enum {
	MAX_QUOTED = 40
};

struct pd_lines_reader {
	struct pd_stage stage;
	struct pd_source *source;
	struct pd_diag *diag;
	struct pd_columns columns;
	struct pd_sample_parser samples;
	struct pd_bare_samples bare; /* already taken from the source */
	struct pd_record record, mark;
	struct pd_buf info, mended;
	PD_VEC(bool) is_event; /* by name */
	size_t event_count;

	uint64_t starts_read, ends_read, starts_given, ends_given;
	uint64_t malformed_lines, unknown_lines, first_unknown_line;
	uint64_t
		early_zeroed_line; /* the first before any record, when all may yet be no profile */
	bool record_waits;         /* behind a mark */
	bool is_among_samples;     /* the last record given was one */
	bool has_tasks, ended;
};

static enum pd_kind kind_of(struct pd_text word)
{
	enum pd_kind kind = 0;

	while (kind < PD_OPAQUE && !pd_text_is(word, pd_line_kinds[kind].word))
		kind++;
	return kind;
}

static struct pd_text first_word(struct pd_text line)
{
	size_t length = 0;

	while (length < line.length && !isspace((unsigned char)line.bytes[length]))
		length++;
	return (struct pd_text){ line.bytes, length };
}

/* After a line of some other kind, such as a title, it takes more to be sure. */
bool pd_starts_as_lines(struct pd_text start, bool is_last)
{
	struct pd_text line;
	bool is_first = true;

	(void)is_last;
	start = pd_without_byte_order_mark(start);
	while (pd_text_split(&start, '\n', &line)) {
		struct pd_text word = first_word(line);
		enum pd_kind kind = kind_of(word);
		size_t tabs = 0, spaces = 0;

		for (size_t i = 0; kind != PD_OPAQUE && i < line.length; i++) {
			tabs += line.bytes[i] == '\t';
			spaces += line.bytes[i] == ' ';
		}
		/* awk may have left spaces for the tabs, which the reader will explain. */
		tabs += kind == PD_SAMPLE || kind == PD_START ? spaces : 0;
		if (tabs && ((is_first && !spaces) || tabs + 1 >= pd_line_kinds[kind].fields))
			return true;
		is_first &= !word.length || word.bytes[0] == '#';
	}
	return false;
}

#define COMPLAIN(reader, ...) pd_complain((reader)->source, &(reader)->malformed_lines, __VA_ARGS__)

static void complain_of_fault(struct pd_lines_reader *reader)
{
	struct pd_text rest = reader->columns.line, field = rest;

	for (size_t number = 0; number < reader->columns.fault.field; number++)
		pd_text_split(&rest, '\t', &field);
	field.length = PD_MIN(field.length, MAX_QUOTED);
	COMPLAIN(reader, "field %zu is '%.*s', which is not %s", reader->columns.fault.field,
		 PD_TEXT_ARGS(field), reader->columns.fault.expected);
}

static void skip_unknown(struct pd_lines_reader *reader)
{
	struct pd_text line = reader->columns.line;

	while (line.length && isspace((unsigned char)line.bytes[0]))
		line = pd_text_after(line, 1);
	/* Any other text may have a line that starts with "exit". */
	if (kind_of(first_word(line)) != PD_OPAQUE &&
	    (reader->starts_given || !reader->unknown_lines)) {
		COMPLAIN(reader, "the fields are not separated by single tabs; "
				 "in awk, set OFS='\\t'");
	} else if (line.length && line.bytes[0] != '#' && !reader->unknown_lines++) {
		reader->first_unknown_line = reader->source->line_number;
	}
}

static void skip_with_nul(struct pd_lines_reader *reader, struct pd_text line)
{
	bool is_binary = false;

	if (!reader->starts_given) {
		reader->early_zeroed_line =
			reader->early_zeroed_line ?: reader->source->line_number;
		return;
	}
	for (size_t i = 0; i < line.length; i++)
		is_binary |= line.bytes[i] && (uint8_t)line.bytes[i] < '\t';
	COMPLAIN(reader, "%s",
		 is_binary ? "binary data among the lines; give each input as an argument instead "
			     "of concatenating them"
			   : PD_ZEROED_LINE);
}

/* Older streams and other writers leave stray bytes raw. False if the line is lost. */
static bool mend(struct pd_lines_reader *reader, struct pd_text *line)
{
	if (reader->source->line_has_nul) {
		skip_with_nul(reader, *line);
		return false;
	}
	reader->mended.length = 0;
	pd_put_with_strays_escaped(&reader->mended, *line);
	memset(pd_buf_room(&reader->mended, PD_SLACK), 0, PD_SLACK);
	*line = pd_buf_text(&reader->mended);
	return true;
}

/* Only a name or a value can end in a space of its own, so marks and plain samples lose theirs. */
static void drop_closing_spaces(struct pd_columns *columns)
{
	struct pd_text line = columns->line;
	enum pd_kind kind = kind_of(first_word(line));

	if (kind != PD_START && kind != PD_END &&
	    (kind != PD_SAMPLE || columns->fields.count != PD_COLUMN_STACK_IPS))
		return;
	while (line.bytes[line.length - 1] == ' ')
		line.length--;
	pd_columns_split(columns, line);
}

static void parse_info(struct pd_lines_reader *reader, struct pd_record *record)
{
	struct pd_text value = pd_columns_from(&reader->columns, 3);

	record->info.key = pd_column(&reader->columns, 2);
	reader->info.length = 0;
	if (!pd_is_none(value))
		pd_put_unescaped(&reader->info, value);
	record->info.value = pd_buf_text(&reader->info);
}

static void check_version(struct pd_lines_reader *reader)
{
	struct pd_text version = pd_without_blanks(pd_column(&reader->columns, 2));

	version.length = PD_MIN(version.length, MAX_QUOTED);
	if (memchr(version.bytes, '\r', version.length))
		pd_fail(reader->diag, "%s: " PD_CR_ALONE, reader->source->name);
	else if (version.length && version.bytes[0] != '0' &&
		 isdigit((unsigned char)version.bytes[0]) && !pd_text_is(version, PD_LINES_VERSION))
		pd_fail(reader->diag,
			"%s:%" PRIu64
			": the lines are of version %.*s, and this pd reads version " PD_LINES_VERSION
			"; upgrade it",
			reader->source->name, reader->source->line_number, PD_TEXT_ARGS(version));
	else
		pd_column_count(&reader->columns, 2);
}

static inline void count_event(struct pd_lines_reader *reader, pd_name event)
{
	bool *is_event = PD_SLOT(reader->is_event, event);

	if (PD_UNLIKELY(!*is_event) && ++reader->event_count > PD_MAX_EVENTS)
		pd_fail(reader->diag, "%s:%" PRIu64 ": more events than the limit of %d",
			reader->source->name, reader->source->line_number, PD_MAX_EVENTS);
	*is_event = true;
}

static inline void parse_sample(struct pd_lines_reader *reader)
{
	reader->record.kind = PD_SAMPLE;
	reader->record.line = &reader->columns.line;
	pd_parse_sample(&reader->samples, &reader->columns, &reader->record);
	count_event(reader, reader->record.sample.event);
}

/* Of the line just parsed. It complains if not. */
static inline bool is_sound(struct pd_lines_reader *reader)
{
	if (PD_LIKELY(!reader->columns.fault.field))
		return !reader->diag->failed;
	complain_of_fault(reader);
	return false;
}

/* False if the line gives no record. */
static bool parse(struct pd_lines_reader *reader, struct pd_text line)
{
	struct pd_columns *columns = &reader->columns;
	struct pd_record *record = &reader->record;

	if (PD_UNLIKELY(!line.length))
		return false;
	if (PD_UNLIKELY(!reader->source->line_is_clean) && !mend(reader, &line))
		return false;
	if (PD_UNLIKELY(line.length > START_LINE.length && pd_text_ends(line, START_LINE))) {
		COMPLAIN(reader, "the line is truncated, and another stream follows");
		line = pd_text_after(line, line.length - START_LINE.length);
	}
	pd_columns_split(columns, line);
	if (PD_UNLIKELY(line.bytes[line.length - 1] == ' '))
		drop_closing_spaces(columns);
	record->line = &columns->line;
	record->kind = PD_LIKELY(pd_text_is(pd_column(columns, 1), "sample"))
			       ? PD_SAMPLE
			       : kind_of(pd_column(columns, 1));
	if (PD_UNLIKELY(record->kind == PD_OPAQUE)) {
		skip_unknown(reader);
		return false;
	}
	if (PD_UNLIKELY(columns->fields.count < pd_line_kinds[record->kind].fields)) {
		COMPLAIN(reader, "a %s line has %d fields, but this one has %zu",
			 pd_line_kinds[record->kind].word, pd_line_kinds[record->kind].fields,
			 columns->fields.count);
		return false;
	}
	if (PD_LIKELY(record->kind == PD_SAMPLE)) {
		parse_sample(reader);
	} else if (record->kind == PD_START) {
		check_version(reader);
	} else if (record->kind == PD_INFO) {
		parse_info(reader, record);
	} else if (record->kind < PD_COMM) {
		pd_parse_header_line(columns, record);
	} else {
		reader->has_tasks = true;
		pd_parse_task_line(columns, record);
	}
	return is_sound(reader);
}

static bool is_whole_so_far(const struct pd_lines_reader *reader)
{
	return reader->starts_read <= reader->ends_read && !reader->malformed_lines &&
	       !reader->early_zeroed_line && !reader->source->is_cut;
}

static struct pd_record *give_mark(struct pd_lines_reader *reader, enum pd_kind kind)
{
	reader->starts_given += kind == PD_START;
	reader->ends_given += kind == PD_END;
	reader->mark.kind = kind;
	return &reader->mark;
}

/* An #end is held until the next #pd or the end of the input, since sort may have moved it. */
static struct pd_record *take_mark(struct pd_lines_reader *reader)
{
	if (reader->record.kind == PD_END) {
		reader->ends_read++;
		return reader->starts_given ? NULL : give_mark(reader, PD_START);
	}
	bool closes_one = reader->ends_given < reader->starts_given && is_whole_so_far(reader);

	/*
	 * So may the first #pd have been, and there is nothing to forget unless tasks came before.
	 */
	reader->mark.start.was_moved = !reader->starts_read++ && reader->starts_given;
	if (reader->mark.start.was_moved && !reader->has_tasks)
		return NULL;
	reader->record_waits = closes_one;
	return give_mark(reader, closes_one ? PD_END : PD_START);
}

static void say_closing_words(struct pd_lines_reader *reader)
{
	const struct pd_source *source = reader->source;

	if (!reader->starts_given &&
	    (!reader->malformed_lines || reader->unknown_lines || reader->early_zeroed_line)) {
		pd_fail(reader->diag,
			"%s: this is neither perf.data nor pd's lines, nor folded stacks, perf script's text or pprof",
			source->name);
		return;
	}
	if (reader->early_zeroed_line)
		pd_say(reader->diag, PD_LOSS, "%s:%" PRIu64 ": " PD_ZEROED_LINE, source->name,
		       reader->early_zeroed_line);
	pd_sum_up_complaints(source, reader->malformed_lines);
	if (reader->unknown_lines)
		pd_say(reader->diag, PD_WARNING,
		       "%s:%" PRIu64 ": skipped a line of an unknown kind (%" PRIu64 " in total)",
		       source->name, reader->first_unknown_line, reader->unknown_lines);
	if (reader->starts_read > reader->ends_read)
		pd_say(reader->diag, PD_LOSS,
		       "%s:%" PRIu64 ": the stream is truncated: it has %" PRIu64 " #pd and "
		       "%" PRIu64 " #end lines",
		       source->name, source->line_number, reader->starts_read, reader->ends_read);
}

static struct pd_record *finish(struct pd_lines_reader *reader)
{
	if (!reader->ended && !reader->diag->failed)
		say_closing_words(reader);
	reader->ended = true;
	if (reader->diag->failed)
		return NULL;
	if (!reader->starts_given)
		return give_mark(reader, PD_START);
	return reader->ends_given < reader->starts_given && is_whole_so_far(reader)
		       ? give_mark(reader, PD_END)
		       : NULL;
}

/* In a cut stream, a last line with no newline may have lost the end of a name or number. */
static bool is_cut_short(const struct pd_lines_reader *reader, struct pd_text line)
{
	return reader->source->line_is_unfinished && !pd_text_is(pd_without_spaces(line), "#end") &&
	       (reader->starts_read > reader->ends_read || reader->source->is_cut);
}

static __attribute__((noinline)) struct pd_record *next_of_any_kind(struct pd_lines_reader *reader)
{
	struct pd_record *record = &reader->record, *mark;
	struct pd_text line;

	if (PD_UNLIKELY(reader->record_waits)) {
		reader->record_waits = false;
		return record->kind == PD_START ? give_mark(reader, PD_START) : record;
	}
	while (!reader->ended && !reader->diag->failed && pd_source_line(reader->source, &line)) {
		if (PD_UNLIKELY(is_cut_short(reader, line)) || !parse(reader, line))
			continue;
		pd_source_line_was_useful(reader->source);
		if (PD_UNLIKELY(record->kind == PD_START || record->kind == PD_END)) {
			if ((mark = take_mark(reader)))
				return mark;
		} else if (PD_UNLIKELY(!reader->starts_given)) {
			reader->record_waits = true;
			return give_mark(reader, PD_START);
		} else {
			return record;
		}
	}
	return finish(reader);
}

/* Whether the text's first line has been read whole, and `parse` would not have to mend it. */
static inline bool is_tidy(struct pd_text text, size_t length)
{
	return length < text.length && length <= PD_MAX_LINE &&
	       (uint8_t)text.bytes[length - 1] > ' ' &&
	       !pd_text_ends((struct pd_text){ text.bytes, length }, START_LINE);
}

/* The last record was a sample. False if the line is left, or has been complained of. */
static inline bool take_tidy_sample(struct pd_lines_reader *reader)
{
	struct pd_text text = pd_source_clean_text(reader->source);
	struct pd_columns *columns = &reader->columns;

	if (!pd_text_starts(text, PD_TEXT("sample\t")))
		return false;
	size_t length = reader->samples.last_tasks[0]
				? pd_parse_familiar_sample(&reader->samples, text, &reader->record)
				: 0;

	if (length && is_tidy(text, length)) {
		pd_source_take_clean_lines(reader->source, 1, length + 1);
		columns->line = (struct pd_text){ text.bytes, length };
		reader->record.line = &columns->line;
		return true;
	}
	pd_columns_split(columns, text);
	if (columns->fields.count < PD_COLUMN_STACK_IPS || !is_tidy(text, columns->line.length))
		return false;
	pd_source_take_clean_lines(reader->source, 1, columns->line.length + 1);
	parse_sample(reader);
	if (!is_sound(reader))
		return false;
	if (columns->fields.count == PD_COLUMN_STACK_IPS)
		pd_bare_samples_learn(&reader->bare, columns, &reader->record);
	return true;
}

static inline bool take_bare_samples(struct pd_lines_reader *reader)
{
	size_t size = pd_bare_samples_parse(&reader->bare, &reader->samples, &reader->columns,
					    pd_source_clean_text(reader->source));
	size_t count = reader->bare.bunch.count;

	pd_source_take_clean_lines(reader->source, count, size);
	return count;
}

static __attribute__((noinline)) struct pd_record *read_on(struct pd_lines_reader *reader)
{
	if (PD_LIKELY(reader->is_among_samples && !reader->diag->failed)) {
		bool are_bare = reader->bare.are_likely && take_bare_samples(reader);

		if (are_bare || take_tidy_sample(reader)) {
			pd_source_line_was_useful(reader->source);
			return are_bare ? pd_bare_samples_next(&reader->bare, &reader->columns)
					: &reader->record;
		}
	}
	struct pd_record *record = next_of_any_kind(reader);

	reader->is_among_samples = record && record->kind == PD_SAMPLE;
	return record;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct pd_lines_reader *reader = (struct pd_lines_reader *)stage;

	return reader->bare.given < reader->bare.bunch.count && PD_LIKELY(!reader->diag->failed)
		       ? pd_bare_samples_next(&reader->bare, &reader->columns)
		       : read_on(reader);
}

static void release(struct pd_stage *stage)
{
	struct pd_lines_reader *reader = (struct pd_lines_reader *)stage;

	pd_sample_parser_release(&reader->samples);
	pd_bare_samples_release(&reader->bare);
	pd_buf_release(&reader->info);
	pd_buf_release(&reader->mended);
	free(reader->columns.recent_names);
	free(reader->is_event.items);
}

struct pd_stage *pd_lines_reader_new(const struct pd_reading *reading)
{
	struct pd_lines_reader *reader = PD_NEW(pd_lines_reader);

	reader->stage = (struct pd_stage){ .next = next, .release = release };
	reader->source = reading->source;
	reader->diag = reading->source->diag;
	reader->columns.names = reading->names;
	reader->columns.recent_names = pd_alloc(PD_RECENT_NAMES, sizeof(struct pd_recent_name));
	reader->samples.needs = reading->needs;
	reader->mark = pd_record_of(PD_START);
	return &reader->stage;
}
