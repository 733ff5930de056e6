/*
 * Samples in the text of `perf script -F comm,pid,tid,cpu,time,period,event,ip,sym,dso`.
 *
 * It is written for the tools that import that text, and departs from perf only where they would
 * drop a sample or a frame.
 */
#include "format/format.h"

#include "base/spellings.h"
#include "base/utf8.h"
#include "model/extras.h"

enum {
	ID_WIDTH = 5,
	NEW_ID_WIDTH = 7,
};

struct script_writer {
	struct pd_sink sink;
	struct pd_output *output;
	const struct pd_names *names;
	struct pd_spellings comms, paths;
	bool saw_totals;
};

/* Importers take a line that starts with one of these for a frame, a comment or JSON. */
static void spell_comm(struct pd_buf *out, const struct pd_names *names, pd_name comm)
{
	struct pd_text text = pd_name_field(names, pd_or_unknown(comm));

	if (strchr(" #{", text.bytes[0])) {
		pd_putf(out, "\\x%02x", text.bytes[0]);
		text = pd_text_after(text, 1);
	}
	pd_put_text(out, text);
}

/* The end of a frame's line. Importers drop a frame whose path has a space. */
static void spell_path(struct pd_buf *out, const struct pd_names *names, pd_name path)
{
	struct pd_text rest = pd_name_field(names, pd_or_unknown(path)), word;

	pd_put_string(out, " (");
	while (pd_text_split(&rest, ' ', &word)) {
		pd_put_text(out, word);
		pd_put_string(out, rest.bytes ? "\\x20" : ")\n");
	}
}

/* Widens what was written since `start`, from the left. */
static inline void align_right(struct pd_buf *out, size_t start, size_t width, char filler)
{
	size_t length = out->length - start;

	if (length >= width)
		return;
	pd_buf_room(out, width);
	memmove(out->bytes + start + width - length, out->bytes + start, length);
	memset(out->bytes + start, filler, width - length);
	out->length = start + width;
}

/* Importers need a task and a time, so zeros stand in for those that were not recorded. */
static void put_task(struct pd_buf *out, const struct pd_record *record, bool needs_gap)
{
	size_t start = out->length;

	pd_put_signed(out, record->pid == PD_NO_ID ? 0 : record->pid);
	size_t digits = out->length - start;
	size_t width = needs_gap && digits >= ID_WIDTH ? NEW_ID_WIDTH : ID_WIDTH;

	align_right(out, start, PD_MAX(width, digits + needs_gap), ' ');
	pd_put_char(out, '/');
	start = out->length;
	pd_put_signed(out, record->tid == PD_NO_ID ? 0 : record->tid);
	pd_put_repeated(out, ' ', 1 + width - PD_MIN(out->length - start, width));
	if (record->cpu >= 0) {
		pd_put_char(out, '[');
		start = out->length;
		pd_put_decimal(out, record->cpu);
		align_right(out, start, 3, '0');
		pd_put_text(out, PD_TEXT("] "));
	}
	start = out->length;
	pd_put_seconds(out, record->time == PD_NO_TIME ? 0 : record->time);
	out->length -= 3; /* to microseconds */
	align_right(out, start, 12, ' ');
}

/* speedscope takes two characters for the comm, and then wants a blank before the pid. */
static bool is_one_character(struct pd_text comm)
{
	return comm.length <= 4 && pd_take_character(&comm).is_valid && !comm.length;
}

static void put_trace(struct pd_buf *out, struct pd_text extras)
{
	for (struct pd_extra extra; extras.length && pd_take_extra(&extras, &extra);)
		if (pd_text_is(extra.name, "trace")) {
			pd_put_text(out, extra.value);
			return;
		}
}

static void put_heading(struct pd_buf *out, struct script_writer *script,
			const struct pd_record *record)
{
	size_t start = out->length;

	pd_put_spelling(out, &script->comms, spell_comm, script->names, record->sample.comm);
	bool needs_gap = is_one_character(pd_text_after(pd_buf_text(out), start));

	pd_put_char(out, ' ');
	put_task(out, record, needs_gap);
	pd_put_text(out, PD_TEXT(": "));
	start = out->length;
	pd_put_decimal(out, record->sample.period);
	align_right(out, start, 10, ' ');
	pd_put_char(out, ' ');
	pd_put_text(out, pd_name_field(script->names, record->sample.event));
	pd_put_text(out, PD_TEXT(": "));
	put_trace(out, record->sample.extras);
	pd_put_char(out, '\n');
}

static void put_frame(struct pd_buf *out, struct script_writer *script,
		      const struct pd_frame *frame)
{
	memcpy(pd_buf_room(out, 17), "\t                ", 17);
	out->length += 1 + __builtin_clzll(frame->ip | 1) / 4;
	pd_put_hex(out, frame->ip);
	pd_put_char(out, ' ');
	pd_put_text(out, pd_name_field(script->names, pd_or_unknown(frame->symbol)));
	if (frame->inlined)
		pd_put_text(out, PD_TEXT(" (inlined)\n"));
	else
		pd_put_spelling(out, &script->paths, spell_path, script->names, frame->path);
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct script_writer *script = (struct script_writer *)sink;
	struct pd_buf *out = &script->output->buf;
	struct pd_frame spare;

	if (record->kind != PD_SAMPLE)
		return true;
	script->saw_totals |= record->sample.count != 1;
	put_heading(out, script, record);
	for (struct pd_frames shown = pd_shown_frames(&record->sample, &spare); shown.count;)
		put_frame(out, script, &shown.items[--shown.count]);
	pd_put_char(out, '\n');
	return pd_output_drain(script->output);
}

static bool finish(struct pd_sink *sink)
{
	const struct script_writer *script = (struct script_writer *)sink;

	if (script->saw_totals)
		pd_say(script->output->diag, PD_WARNING,
		       "perf script's text has no count=, so each total became one sample; a viewer "
		       "that ignores periods will show wrong shares: use --format pprof");
	return true;
}

static void release(struct pd_sink *sink)
{
	pd_spellings_release(&((struct script_writer *)sink)->comms);
	pd_spellings_release(&((struct script_writer *)sink)->paths);
}

struct pd_sink *pd_script_writer_new(const struct pd_writing *writing)
{
	struct script_writer *script = PD_NEW(script_writer);

	script->sink = (struct pd_sink){
		.needs = PD_NEED_NAMES, .put = put, .finish = finish, .release = release
	};
	script->output = writing->output;
	script->names = writing->names;
	return &script->sink;
}
