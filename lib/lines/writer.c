#include "lines/writer.h"

#include "base/escape.h"
#include "lines/kinds.h"

/* Each of these writes a tab and then one field. */

static inline void put_field(struct pd_buf *out, struct pd_text text)
{
	pd_put_char(out, '\t');
	pd_put_text(out, text);
}

static inline void put_name(struct pd_buf *out, const struct pd_names *names, pd_name name)
{
	pd_put_char(out, '\t');
	pd_put_with_slack(out, pd_name_field(names, name));
}

static inline void put_none(struct pd_buf *out)
{
	pd_put_text(out, PD_TEXT("\t-"));
}

static inline void put_count(struct pd_buf *out, uint64_t value)
{
	pd_put_char(out, '\t');
	pd_put_decimal(out, value);
}

static inline void put_hex(struct pd_buf *out, uint64_t value)
{
	pd_put_char(out, '\t');
	pd_put_hex(out, value);
}

static inline void put_id(struct pd_buf *out, int32_t id)
{
	if (id == PD_NO_ID) {
		put_none(out);
	} else {
		pd_put_char(out, '\t');
		pd_put_signed(out, id);
	}
}

static void put_value(struct pd_buf *out, struct pd_text text)
{
	put_field(out, text.length ? PD_TEXT("") : PD_TEXT("-"));
	pd_put_escaped(out, text, PD_ESCAPE_FIELD);
}

static void put_build_id(struct pd_buf *out, const struct pd_build_id *id)
{
	struct pd_build_id_hex hex = pd_build_id_hex(id);

	put_value(out, pd_text_of(hex.text));
}

static inline void put_task(struct pd_buf *out, const struct pd_record *record)
{
	if (record->time == PD_NO_TIME) {
		put_none(out);
	} else {
		pd_put_char(out, '\t');
		pd_put_seconds(out, record->time);
	}
	put_id(out, record->cpu);
	put_id(out, record->pid);
	put_id(out, record->tid);
}

static void put_stack_symbols(struct pd_buf *out, const struct pd_names *names,
			      const struct pd_sample *sample)
{
	for (size_t i = 0; i < sample->depth; i++) {
		pd_put_char(out, i ? ';' : '\t');
		pd_put_with_slack(out, pd_name_item(names, sample->frames[i].symbol));
	}
}

static void put_stack_paths(struct pd_buf *out, const struct pd_names *names,
			    const struct pd_sample *sample)
{
	for (size_t i = 0; i < sample->depth; i++) {
		pd_put_char(out, i ? ';' : '\t');
		if (!i || sample->frames[i].path != sample->frames[i - 1].path)
			pd_put_with_slack(out, pd_name_item(names, sample->frames[i].path));
	}
}

static void put_stack_ips(struct pd_buf *out, const struct pd_sample *sample)
{
	for (size_t i = 0; i < sample->depth; i++) {
		const struct pd_frame *frame = &sample->frames[i];

		pd_put_char(out, i ? ';' : '\t');
		if (i && frame->inlined)
			continue;
		if (!i || frame->mode != frame[-1].mode) {
			pd_put_text(out, pd_mode_text(frame->mode));
			pd_put_char(out, ':');
		}
		pd_put_hex(out, frame->ip);
	}
}

static void put_user_state(struct pd_buf *out, const struct pd_user_state *user)
{
	put_field(out, PD_TEXT("regs="));
	pd_put_registers(out, user->abi, user->register_mask, user->registers);
	if (user->stack.length) {
		put_field(out, PD_TEXT("ustack="));
		pd_put_hex_bytes(out, user->stack);
		pd_put_repeated(out, '+', user->stack_is_full);
	}
}

static inline void put_sample_head(struct pd_buf *out, const struct pd_names *names,
				   const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	pd_put_text(out, PD_TEXT("sample"));
	put_task(out, record);
	put_name(out, names, sample->event);
	put_count(out, sample->period);
	if (PD_LIKELY(sample->mode == PD_MODE_USER))
		put_field(out, PD_TEXT("u"));
	else
		put_field(out, pd_mode_text(sample->mode));
	if (sample->has_ip)
		put_hex(out, sample->ip);
	else
		put_none(out);
}

static inline void put_sample(struct pd_buf *out, const struct pd_names *names,
			      const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	if (record->line_head.length)
		pd_put_with_slack(out, record->line_head);
	else
		put_sample_head(out, names, record);
	put_name(out, names, sample->comm);
	put_name(out, names, sample->path);
	put_name(out, names, sample->symbol);
	if (sample->depth && sample->frames_are_named)
		put_stack_symbols(out, names, sample);
	else
		put_none(out);
	if (sample->depth && !sample->frames_lack_places) {
		put_stack_paths(out, names, sample);
		put_stack_ips(out, sample);
	} else {
		pd_put_text(out, PD_TEXT("\t-\t-"));
	}
	if (sample->count != 1 || sample->is_total) {
		put_field(out, PD_TEXT("count="));
		pd_put_decimal(out, sample->count);
	}
	if (sample->extras.length)
		put_field(out, sample->extras);
	if (sample->srcline) {
		put_field(out, PD_TEXT("srcline="));
		pd_put_text(out, pd_name_field(names, sample->srcline));
	}
	if (sample->user.abi)
		put_user_state(out, &sample->user);
}

static void put_header(struct pd_buf *out, const struct pd_names *names,
		       const struct pd_record *record)
{
	if (record->kind == PD_START) {
		put_field(out, PD_TEXT(PD_LINES_VERSION));
	} else if (record->kind == PD_INFO) {
		put_value(out, record->info.key);
		put_value(out, record->info.value);
	} else if (record->kind == PD_EVENT) {
		put_name(out, names, record->event.name);
		if (record->event.details.length)
			put_field(out, record->event.details);
	} else if (record->kind == PD_BUILD_ID) {
		put_build_id(out, &record->file.build_id);
		put_name(out, names, record->file.path);
	} else if (record->kind == PD_INODE) {
		put_count(out, record->file.inode.major);
		put_count(out, record->file.inode.minor);
		put_count(out, record->file.inode.number);
		put_count(out, record->file.inode.generation);
		put_name(out, names, record->file.path);
	} else if (record->kind == PD_DROPPED) {
		put_name(out, names, record->absent.event);
		put_count(out, record->absent.samples);
		put_count(out, record->absent.period);
	}
}

static void put_task_record(struct pd_buf *out, const struct pd_names *names,
			    const struct pd_record *record)
{
	put_task(out, record);
	if (record->kind == PD_COMM) {
		put_name(out, names, record->comm);
	} else if (record->kind == PD_MMAP) {
		put_hex(out, record->mmap.start);
		put_hex(out, record->mmap.length);
		put_hex(out, record->mmap.offset);
		put_field(out, pd_mode_text(record->mmap.mode));
		put_build_id(out, &record->mmap.build_id);
		put_name(out, names, record->mmap.path);
	} else if (record->kind == PD_FORK || record->kind == PD_EXIT) {
		put_id(out, record->parent.pid);
		put_id(out, record->parent.tid);
	} else if (record->kind == PD_LOST) {
		put_name(out, names, record->absent.event);
		put_count(out, record->absent.samples);
	}
}

void pd_put_line(struct pd_buf *out, const struct pd_names *names, const struct pd_record *record)
{
	if (record->kind == PD_OPAQUE)
		return;
	if (record->line) {
		pd_put_with_slack(out, *record->line);
	} else if (record->kind == PD_SAMPLE) {
		put_sample(out, names, record);
	} else {
		pd_put_string(out, pd_line_kinds[record->kind].word);
		if (record->kind >= PD_COMM)
			put_task_record(out, names, record);
		else
			put_header(out, names, record);
	}
	pd_put_char(out, '\n');
}
