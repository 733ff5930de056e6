#include "format/script/writer.h"

#include "model/shown.h"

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
static void put_task(struct pd_buf *out, const struct pd_record *record)
{
	size_t start = out->length;

	pd_put_signed(out, record->pid == PD_NO_ID ? 0 : record->pid);
	align_right(out, start, 5, ' ');
	pd_put_char(out, '/');
	start = out->length;
	pd_put_signed(out, record->tid == PD_NO_ID ? 0 : record->tid);
	pd_put_repeated(out, ' ', 6 - PD_MIN(out->length - start, 5));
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

static void put_heading(struct pd_buf *out, struct pd_script_export *script,
			const struct pd_record *record)
{
	pd_put_spelling(out, &script->comms, spell_comm, script->names, record->sample.comm);
	pd_put_char(out, ' ');
	put_task(out, record);
	pd_put_text(out, PD_TEXT(": "));
	size_t start = out->length;

	pd_put_decimal(out, record->sample.period);
	align_right(out, start, 10, ' ');
	pd_put_char(out, ' ');
	pd_put_text(out, pd_name_field(script->names, record->sample.event));
	pd_put_text(out, PD_TEXT(": \n"));
}

static void put_frame(struct pd_buf *out, struct pd_script_export *script,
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

void pd_put_script_sample(struct pd_buf *out, struct pd_script_export *script,
			  const struct pd_record *record)
{
	struct pd_frame spare;
	struct pd_shown_stack stack = pd_shown_stack(&record->sample, &spare);

	put_heading(out, script, record);
	while (stack.depth)
		put_frame(out, script, &stack.frames[--stack.depth]);
	pd_put_char(out, '\n');
}

void pd_script_export_release(struct pd_script_export *script)
{
	pd_spellings_release(&script->comms);
	pd_spellings_release(&script->paths);
}
