#include "format/lines/writer.h"

#include "base/escape.h"
#include "format/lines/kinds.h"

enum {
	ROOM = 8 * PD_LONGEST_NUMBER + PD_SLACK, /* for all of fields 1 to 12 but the names */
	RECENT_IDS = 64,
	RECENT_PLACES = 8,
};

/* Text that the next samples are likely to share. A zeroed struct is empty. */
struct recent_heads {
	uint64_t millisecond; /* its first nanosecond */
	size_t start_length;
	char start[2 * PD_BLOCK + PD_LONGEST_NUMBER]; /* of a line, up to that millisecond */
	struct recent_ids {
		int32_t cpu, pid, tid;
		uint32_t length;
		char text[3 * PD_BLOCK];
	} ids[RECENT_IDS];
	/* Fields 8 to 12, which seldom change for a tracepoint. */
	struct recent_place {
		uint64_t ip;
		pd_name comm, path, symbol;
		enum pd_mode mode;
		uint32_t length, sweeps;
		char text[PD_SLACK];
	} places[RECENT_PLACES]; /* by event */
};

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

/* These do the same at a bare pointer, which the compiler can keep in a register. */

static inline char *write_none(char *out)
{
	out[0] = '\t';
	out[1] = '-';
	return out + 2;
}

PD_INLINE char *write_id(char *out, int32_t id)
{
	*out = '\t';
	if (PD_LIKELY((uint32_t)id < PD_BILLION))
		return pd_write_short_decimal(out + 1, id);
	return id == PD_NO_ID ? write_none(out) : pd_write_signed(out + 1, id);
}

static inline char *write_text(char *out, char separator, struct pd_text text)
{
	*out = separator;
	return pd_write_with_slack(out + 1, text);
}

static char *write_ids(char *out, const struct pd_record *record)
{
	return write_id(write_id(write_id(out, record->cpu), record->pid), record->tid);
}

static char *write_task(char *out, const struct pd_record *record)
{
	*out = '\t';
	out = record->time == PD_NO_TIME ? write_none(out)
					 : pd_write_seconds(out + 1, record->time);
	return write_ids(out, record);
}

static inline char *write_mode(char *out, enum pd_mode mode)
{
	if (PD_LIKELY(mode == PD_MODE_USER || mode == PD_MODE_KERNEL)) {
		*out = mode == PD_MODE_USER ? 'u' : 'k';
		return out + 1;
	}
	struct pd_text text = pd_mode_text(mode);

	memcpy(out, text.bytes, 2);
	return out + text.length;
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

static inline void put_list(struct pd_buf *out, const struct pd_names *names,
			    const struct pd_stack *stack, enum pd_stack_list list, bool is_known)
{
	pd_put_text(out, is_known ? PD_TEXT("\t") : PD_TEXT("\t-"));
	if (is_known)
		pd_put_stack_list(out, names, (struct pd_frames){ stack->frames, stack->depth },
				  list);
}

static inline void put_lists(struct pd_buf *out, const struct pd_names *names,
			     const struct pd_stack *stack)
{
	put_list(out, names, stack, PD_STACK_SYMBOLS, pd_stack_has_names(stack));
	put_list(out, names, stack, PD_STACK_PATHS, pd_stack_has_paths(stack));
	put_list(out, names, stack, PD_STACK_IPS, pd_stack_has_addresses(stack));
}

static void put_user_state(struct pd_buf *out, const struct pd_user_state *user)
{
	if (user->abi) {
		put_field(out, PD_TEXT("regs="));
		pd_put_registers(out, user->abi, user->register_mask, user->registers);
	}
	if (user->stack.length) {
		put_field(out, PD_TEXT("ustack="));
		pd_put_copied_stack(out, user);
	}
}

static __attribute__((noinline)) void learn_millisecond(struct recent_heads *recent, uint64_t time)
{
	char *end = pd_write_seconds(mempcpy(recent->start, "sample\t", 7), time);

	recent->millisecond = time - time % PD_MILLION;
	recent->start_length = end - strlen("123456") - recent->start;
}

/* Fields 1 to 5. `recent` may be NULL. */
PD_INLINE char *write_sample_task(char *out, const struct pd_record *record,
				  struct recent_heads *recent)
{
	if (PD_UNLIKELY(!recent || record->time >= PD_NO_TIME - PD_NANOSECONDS))
		return write_task(mempcpy(out, "sample", 6), record);
	if (PD_UNLIKELY(record->time - recent->millisecond >= PD_MILLION || !recent->start_length))
		learn_millisecond(recent, record->time);
	struct recent_ids *ids =
		&recent->ids[((uint32_t)record->tid + 17U * record->cpu) % RECENT_IDS];
	uint32_t rest = record->time - recent->millisecond;

	if (PD_UNLIKELY(ids->tid != record->tid || ids->pid != record->pid ||
			ids->cpu != record->cpu || !ids->length)) {
		*ids = (struct recent_ids){ record->cpu, record->pid, .tid = record->tid };
		ids->length = write_ids(ids->text, record) - ids->text;
	}
	memcpy(out, recent->start, (size_t)2 * PD_BLOCK);
	out = pd_write_triple(pd_write_triple(out + recent->start_length, rest / PD_THOUSAND),
			      rest % PD_THOUSAND);
	memcpy(out, ids->text, sizeof(ids->text));
	return out + ids->length;
}

/* Fields 1 to 7. */
PD_INLINE char *write_up_to_period(char *out, const struct pd_record *record,
				   const struct pd_text *event, struct recent_heads *recent)
{
	out = write_text(write_sample_task(out, record, recent), '\t', *event);
	*out = '\t';
	return pd_write_decimal(out + 1, record->sample.period);
}

/* Fields 8 and 9. */
static inline char *write_hit(char *out, const struct pd_sample *sample)
{
	*out = '\t';
	out = write_mode(out + 1, sample->mode);
	*out = '\t';
	return sample->has_ip ? pd_write_hex(out + 1, sample->ip) : write_none(out);
}

static inline bool is_at(const struct recent_place *place, const struct pd_sample *sample,
			 const struct pd_names *names)
{
	return place->ip == sample->ip && place->comm == sample->comm &&
	       place->path == sample->path && place->symbol == sample->symbol &&
	       place->mode == sample->mode && place->length && sample->has_ip &&
	       place->sweeps == names->sweeps;
}

static inline void keep_place(struct recent_place *place, const struct pd_sample *sample,
			      const struct pd_names *names, struct pd_text text)
{
	if (!sample->has_ip || text.length > sizeof(place->text))
		return;
	*place = (struct recent_place){
		sample->ip,   sample->comm, sample->path,           sample->symbol,
		sample->mode, text.length,  .sweeps = names->sweeps
	};
	memcpy(place->text, text.bytes, text.length);
}

/* Leaves room for the extras, and for a few bytes more. */
static inline char *write_up_to_symbol(struct pd_buf *buf, const struct pd_names *names,
				       const struct pd_record *record, struct recent_heads *recent)
{
	const struct pd_sample *sample = &record->sample;
	const struct pd_spelling *spellings = names->spellings.items;
	const struct pd_text *event = &spellings[sample->event].field;
	struct recent_place *last = sample->extras.length && recent && !record->line_head.length
					    ? &recent->places[sample->event % RECENT_PLACES]
					    : NULL;

	if (last && is_at(last, sample, names)) {
		char *out = write_up_to_period(
			pd_buf_room(buf, event->length + sample->extras.length + 2 * ROOM), record,
			event, recent);

		memcpy(out, last->text, sizeof(last->text));
		return out + last->length;
	}
	const struct pd_text *comm = &spellings[sample->comm].field,
			     *path = &spellings[sample->path].field,
			     *symbol = &spellings[sample->symbol].field;
	char *out = pd_buf_room(buf, record->line_head.length + event->length + comm->length +
					     path->length + symbol->length + sample->extras.length +
					     ROOM);
	char *place = out;

	if (record->line_head.length)
		out = pd_write_with_slack(out, record->line_head);
	else
		out = write_hit(place = write_up_to_period(out, record, event, recent), sample);
	out = write_text(write_text(write_text(out, '\t', *comm), '\t', *path), '\t', *symbol);
	if (last)
		keep_place(last, sample, names, (struct pd_text){ place, out - place });
	return out;
}

/* Fields 13 and up. */
static __attribute__((noinline)) void
put_sample_tail(struct pd_buf *out, const struct pd_names *names, const struct pd_sample *sample)
{
	put_lists(out, names, &sample->stack);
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
	if (pd_stack_has_lines(&sample->stack)) {
		put_field(out, PD_TEXT("stack_srclines="));
		pd_put_stack_list(out, names,
				  (struct pd_frames){ sample->stack.frames, sample->stack.depth },
				  PD_STACK_SRCLINES);
	}
	put_user_state(out, &sample->stack.user);
	pd_put_char(out, '\n');
}

static __attribute__((noinline)) void put_sample(struct pd_buf *buf, const struct pd_names *names,
						 const struct pd_record *record,
						 struct recent_heads *recent)
{
	const struct pd_sample *sample = &record->sample;
	char *out = write_up_to_symbol(buf, names, record, recent);

	if (sample->stack.state != PD_STACK_RECORDED || sample->count != 1 || sample->is_total ||
	    sample->srcline || sample->stack.user.abi || sample->stack.user.stack.length) {
		pd_buf_reach(buf, out);
		return put_sample_tail(buf, names, sample);
	}
	out = write_none(write_none(write_none(out)));
	*out = '\t';
	if (sample->extras.length)
		out = mempcpy(out + 1, sample->extras.bytes, sample->extras.length);
	*out = '\n';
	pd_buf_reach(buf, out + 1);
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
	pd_buf_reach(out, write_task(pd_buf_room(out, ROOM), record));
	if (record->kind == PD_COMM) {
		put_name(out, names, record->comm);
		if (record->launch.ppid) {
			put_field(out, PD_TEXT("ppid="));
			pd_put_signed(out, record->launch.ppid);
		}
		if (record->launch.argv) {
			put_field(out, PD_TEXT("argv="));
			pd_put_text(out, pd_name_field(names, record->launch.argv));
		}
	} else if (record->kind == PD_MMAP) {
		put_hex(out, record->mmap.start);
		put_hex(out, record->mmap.length);
		put_hex(out, record->mmap.offset);
		put_field(out, pd_mode_text(record->mmap.mode));
		put_build_id(out, &record->mmap.build_id);
		put_name(out, names, record->mmap.path);
	} else if (record->kind == PD_FORK || record->kind == PD_EXIT) {
		pd_buf_reach(out, write_id(write_id(pd_buf_room(out, ROOM), record->parent.pid),
					   record->parent.tid));
	} else if (record->kind == PD_LOST) {
		put_name(out, names, record->absent.event);
		put_count(out, record->absent.samples);
	} else if (record->kind == PD_SWITCH) {
		put_field(out, pd_run_state_word(record->switched_to));
	}
}

static __attribute__((noinline)) void put_other(struct pd_buf *out, const struct pd_names *names,
						const struct pd_record *record)
{
	pd_put_string(out, pd_line_kinds[record->kind].word);
	if (record->kind >= PD_COMM)
		put_task_record(out, names, record);
	else
		put_header(out, names, record);
	pd_put_char(out, '\n');
}

static __attribute__((noinline)) void put_as_it_came(struct pd_buf *buf, const struct pd_text *line)
{
	char *out = pd_buf_room(buf, line->length + PD_SLACK);

	out = pd_write_with_slack(out, *line);
	*out = '\n';
	pd_buf_reach(buf, out + 1);
}

PD_INLINE void put_line(struct pd_buf *out, const struct pd_names *names,
			const struct pd_record *record, struct recent_heads *recent)
{
	if (record->kind == PD_OPAQUE)
		return;
	if (record->line)
		put_as_it_came(out, record->line);
	else if (record->kind == PD_SAMPLE)
		put_sample(out, names, record, recent);
	else
		put_other(out, names, record);
}

void pd_put_line(struct pd_buf *out, const struct pd_names *names, const struct pd_record *record)
{
	put_line(out, names, record, NULL);
}

struct lines_writer {
	struct pd_sink sink;
	struct pd_writing to;
	struct recent_heads recent;
};

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct lines_writer *writer = (struct lines_writer *)sink;

	put_line(&writer->to.output->buf, writer->to.names, record, &writer->recent);
	return pd_output_drain(writer->to.output);
}

struct writing_lane {
	struct pd_lane lane;
	struct pd_writing to;
	struct pd_buf text;
	struct recent_heads recent;
};

static bool take_in_lane(struct pd_lane *base, struct pd_record *record)
{
	struct writing_lane *lane = (struct writing_lane *)base;

	lane->text.length = base->made;
	put_line(&lane->text, lane->to.names, record, &lane->recent);
	base->made = lane->text.length;
	return true;
}

static bool hand_in(struct pd_lane *base, size_t from, size_t to)
{
	struct writing_lane *lane = (struct writing_lane *)base;

	return pd_output_write(lane->to.output,
			       (struct pd_text){ lane->text.bytes + from, to - from });
}

static void release_lane(struct pd_lane *base)
{
	pd_buf_release(&((struct writing_lane *)base)->text);
}

static struct pd_lane *new_lane(struct pd_sink *sink)
{
	struct writing_lane *lane = PD_NEW_APART(writing_lane);

	lane->lane = (struct pd_lane){ .take = take_in_lane,
				       .hand_in = hand_in,
				       .release = release_lane };
	lane->to = ((struct lines_writer *)sink)->to;
	lane->lane.feeds_pipe = lane->to.output->is_pipe;
	return &lane->lane;
}

struct pd_sink *pd_lines_writer_new(const struct pd_writing *writing)
{
	struct lines_writer *writer = PD_NEW(lines_writer);

	*writer = (struct lines_writer){ { .needs = PD_NEED_LINE,
					   .put = put,
					   .new_lane = new_lane,
					   .lets_names_pass = true,
					   .is_stream = true },
					 .to = *writing };
	return &writer->sink;
}
