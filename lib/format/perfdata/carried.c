#include "format/perfdata/carried.h"

#include "base/map.h"
#include "format/perfdata/container.h"
#include "format/perfdata/sideband.h"

enum {
	STARTS_AFRESH = 1 << 0, /* both lists are emptied first */
	LACKS_IP = 1 << 1,
	HAS_COUNT = 1 << 2,
	FRAMES_ARE_NAMED = 1 << 3,
	FRAMES_LACK_PLACES = 1 << 4,
	KEEPS_USER_STATE = 1 << 5, /* the record's registers and stack have not been used up */

	FRAMES_KEEP_PATHS = 1 << 6, /* though they lack the rest of their places */
	MOST_LISTED_FRAMES = 1 << 18,
	LONGEST_PIECE = PD_MAX_UPDATE_VALUE - 8,
	LONGEST_MESSAGE = 64 << 20,
};

uint64_t pd_carried_check(const struct pd_record *record)
{
	return (record->time ^ record->sample.ip) % 16381;
}

static bool is_same_frame(const struct pd_frame *a, const struct pd_frame *b)
{
	return a->ip == b->ip && a->symbol == b->symbol && a->path == b->path &&
	       a->mode == b->mode && a->inlined == b->inlined;
}

static void put_name(struct pd_carried_writer *writer, const struct pd_names *names, pd_name name)
{
	uint32_t *place = PD_SLOT(writer->places, name);

	pd_put_varint(&writer->message, *place);
	if (*place)
		return;
	*place = ++writer->name_count;
	pd_put_varint(&writer->message, pd_name_text(names, name).length);
	pd_put_text(&writer->message, pd_name_text(names, name));
}

static void put_frame(struct pd_carried_writer *writer, const struct pd_names *names,
		      const struct pd_frame *frame)
{
	uint64_t key[] = { frame->ip, (uint64_t)frame->symbol << 32 | frame->path,
			   2U * frame->mode + frame->inlined };
	size_t known = writer->frames.keys.count;
	uint32_t place = pd_keyset_add(&writer->frames, key, sizeof(key));

	pd_put_varint(&writer->message, place < known ? place + 1 : 0);
	if (place < known)
		return;
	pd_put_varint(&writer->message, frame->ip);
	put_name(writer, names, frame->symbol);
	put_name(writer, names, frame->path);
	pd_put_varint(&writer->message, key[2]);
}

static void put_stack(struct pd_carried_writer *writer, const struct pd_names *names,
		      const struct pd_sample *sample)
{
	size_t shared = 0;

	while (shared < sample->stack.depth && shared < writer->last.count &&
	       is_same_frame(&sample->stack.frames[shared], &writer->last.items[shared]))
		shared++;
	pd_put_varint(&writer->message, sample->stack.depth);
	pd_put_varint(&writer->message, shared);
	writer->last.count = shared;
	for (size_t i = shared; i < sample->stack.depth; i++) {
		put_frame(writer, names, &sample->stack.frames[i]);
		PD_PUSH(writer->last, sample->stack.frames[i]);
	}
}

void pd_put_pieces(struct pd_buf *out, uint64_t kind, struct pd_text message)
{
	while (message.length) {
		size_t start = pd_begin_update(out, kind, 0);
		size_t size = PD_MIN(message.length, (size_t)LONGEST_PIECE);

		pd_put_varint(out, size);
		pd_put(out, message.bytes, size);
		pd_end_record(out, start);
		message = pd_text_after(message, size);
	}
}

static void put_lines(struct pd_carried_writer *writer, struct pd_buf *out,
		      const struct pd_names *names, const struct pd_record *record)
{
	const struct pd_stack *stack = &record->sample.stack;
	size_t shared = 0;

	while (shared < PD_MIN(stack->depth, writer->last.count) &&
	       stack->frames[shared].srcline == writer->last.items[shared].srcline)
		shared++;
	writer->message.length = 0;
	pd_put_varint(&writer->message, pd_carried_check(record));
	pd_put_varint(&writer->message, shared);
	writer->last.count = shared;
	for (size_t i = shared; i < stack->depth; i++) {
		put_name(writer, names, stack->frames[i].srcline);
		PD_PUSH(writer->last, stack->frames[i]);
	}
	pd_put_pieces(out, PD_UPDATE_FRAME_LINES, pd_buf_text(&writer->message));
}

void pd_carried_put(struct pd_carried_writer *writer, struct pd_buf *out,
		    const struct pd_names *names, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	bool starts_afresh = pd_names_were_swept(names, &writer->sweeps) ||
			     writer->frames.keys.count > MOST_LISTED_FRAMES;
	bool has_count = sample->count != 1 || sample->is_total;

	if (starts_afresh) {
		pd_keyset_release(&writer->frames);
		writer->places.count = writer->last.count = writer->name_count = 0;
	}
	writer->message.length = 0;
	pd_put_varint(&writer->message,
		      starts_afresh * STARTS_AFRESH | !sample->has_ip * LACKS_IP |
			      has_count * HAS_COUNT | !!sample->stack.user.abi * KEEPS_USER_STATE |
			      pd_stack_has_names(&sample->stack) * FRAMES_ARE_NAMED |
			      (sample->stack.state > PD_STACK_NAMED) * FRAMES_LACK_PLACES |
			      (sample->stack.state == PD_STACK_NAMES_AND_PATHS) *
				      FRAMES_KEEP_PATHS);
	pd_put_varint(&writer->message, pd_carried_check(record));
	if (has_count)
		pd_put_varint(&writer->message, sample->count);
	put_name(writer, names, sample->comm);
	put_name(writer, names, sample->path);
	put_name(writer, names, sample->symbol);
	put_name(writer, names, sample->srcline);
	put_stack(writer, names, sample);
	pd_put_pieces(out, PD_UPDATE_CARRIED, pd_buf_text(&writer->message));
	if (pd_stack_has_lines(&sample->stack)) {
		writer->lines = writer->lines ?: PD_NEW(pd_carried_writer);
		put_lines(writer->lines, out, names, record);
	}
}

void pd_carried_writer_release(struct pd_carried_writer *writer)
{
	if (writer->lines)
		pd_carried_writer_release(writer->lines);
	free(writer->lines);
	free(writer->places.items);
	pd_keyset_release(&writer->frames);
	free(writer->last.items);
	pd_buf_release(&writer->message);
}

bool pd_take_piece(struct pd_buf *message, struct pd_cursor value)
{
	struct pd_text piece = pd_take(&value, pd_take_varint(&value));

	if (value.overrun || message->length > LONGEST_MESSAGE)
		return false;
	pd_put_text(message, piece);
	return true;
}

bool pd_carried_take_piece(struct pd_carried_reader *reader, struct pd_cursor value)
{
	bool is_sound = pd_take_piece(&reader->message, value);

	reader->is_out_of_step |= !is_sound;
	return is_sound;
}

bool pd_carried_take_piece_of_lines(struct pd_carried_reader *reader, struct pd_cursor value)
{
	reader->lines = reader->lines ?: PD_NEW(pd_carried_reader);
	bool is_sound = pd_take_piece(&reader->lines->message, value);

	reader->is_out_of_step |= !is_sound;
	return is_sound;
}

struct pd_passing_entry {
	size_t index; /* in the list of names */
	struct pd_text text;
};

static void list_name(struct pd_carried_reader *reader, struct pd_names *names, struct pd_text text,
		      bool may_pass)
{
	pd_name name = may_pass ? pd_intern_passing(names, text) : pd_intern(names, text);

	if (pd_name_is_passing(names, name)) {
		text.bytes = pd_arena_copy(&reader->passing_texts, text.bytes, text.length);
		PD_PUSH(reader->passing, (struct pd_passing_entry){ reader->names.count, text });
	}
	PD_PUSH(reader->names, name);
}

static void renumber_paths(pd_frame_list frames, const struct pd_map *numbers)
{
	PD_EACH (frame, frames)
		frame->path = pd_map_get(numbers, frame->path) ?: frame->path;
}

/* A sweep may have freed names that the writer can still refer to. */
static void intern_again(struct pd_carried_reader *reader, struct pd_names *names)
{
	PD_LOCAL(pd_map) numbers = { 0 };

	PD_EACH (entry, reader->passing) {
		pd_name *name = &reader->names.items[entry->index];
		pd_name now = pd_intern_passing(names, entry->text);

		pd_map_set(&numbers, *name, now);
		*name = now;
	}
	renumber_paths(reader->frames, &numbers);
	renumber_paths(reader->last, &numbers);
}

static void start_afresh(struct pd_carried_reader *reader, struct pd_names *names)
{
	/* The next stack may share these frames, though their names are no longer listed. */
	PD_EACH (frame, reader->last)
		pd_name_keep(names, frame->path);
	reader->names.count = reader->frames.count = reader->passing.count = 0;
	pd_arena_release(&reader->passing_texts);
}

static pd_name take_listed(struct pd_carried_reader *reader, struct pd_names *names,
			   struct pd_cursor *cursor, bool may_pass)
{
	uint64_t place = pd_take_varint(cursor);

	if (!place) {
		list_name(reader, names, pd_take(cursor, pd_take_varint(cursor)), may_pass);
		place = reader->names.count;
	}
	cursor->overrun |= place > reader->names.count;
	return cursor->overrun ? PD_NONE : reader->names.items[place - 1];
}

static pd_name take_name(struct pd_carried_reader *reader, struct pd_names *names,
			 struct pd_cursor *cursor)
{
	return pd_name_keep(names, take_listed(reader, names, cursor, false));
}

static void take_frame(struct pd_carried_reader *reader, struct pd_names *names,
		       struct pd_cursor *cursor)
{
	uint64_t place = pd_take_varint(cursor);

	if (!place) {
		struct pd_frame frame = { .ip = pd_take_varint(cursor) };

		frame.symbol = take_name(reader, names, cursor);
		frame.path = take_listed(reader, names, cursor, true);
		uint64_t kind = pd_take_varint(cursor);

		cursor->overrun |= kind / 2 > PD_MODE_GUEST_USER;
		frame.mode = kind / 2;
		frame.inlined = kind % 2;
		PD_PUSH(reader->frames, frame);
		place = reader->frames.count;
	}
	cursor->overrun |= place > reader->frames.count;
	if (!cursor->overrun)
		PD_PUSH(reader->last, reader->frames.items[place - 1]);
}

static void take_stack(struct pd_carried_reader *reader, struct pd_names *names,
		       struct pd_cursor *cursor)
{
	uint64_t depth = pd_take_varint(cursor), shared = pd_take_varint(cursor);

	cursor->overrun |= depth > PD_MAX_DEPTH || shared > PD_MIN(depth, reader->last.count);
	reader->last.count = cursor->overrun ? 0 : shared;
	while (reader->last.count < depth && !cursor->overrun)
		take_frame(reader, names, cursor);
}

/* Points the stack at a copy of its frames that has the lines. */
static bool take_lines(struct pd_carried_reader *reader, struct pd_names *names,
		       const struct pd_record *record, struct pd_stack *stack)
{
	struct pd_cursor cursor = pd_cursor_over(pd_buf_text(&reader->message), false);
	uint64_t check = pd_take_varint(&cursor), shared = pd_take_varint(&cursor);

	reader->message.length = 0;
	if (check != pd_carried_check(record) || shared > PD_MIN(stack->depth, reader->last.count))
		return false;
	PD_RESERVE(reader->last, stack->depth);
	reader->last.count = stack->depth;
	for (size_t i = 0; i < stack->depth; i++) {
		struct pd_frame *frame = &reader->last.items[i];
		pd_name line = i < shared ? frame->srcline : take_name(reader, names, &cursor);

		*frame = stack->frames[i];
		frame->srcline = pd_or_unknown(line);
	}
	stack->frames = reader->last.items;
	return !cursor.overrun && !cursor.left;
}

bool pd_carried_apply(struct pd_carried_reader *reader, struct pd_names *names,
		      struct pd_record *record)
{
	struct pd_cursor cursor = pd_cursor_over(pd_buf_text(&reader->message), false);
	struct pd_sample sample = record->sample;
	uint64_t flags = pd_take_varint(&cursor);

	reader->message.length = 0;
	reader->is_out_of_step |= pd_take_varint(&cursor) != pd_carried_check(record);
	if (reader->is_out_of_step)
		return false;
	if (pd_names_were_swept(names, &reader->sweeps))
		intern_again(reader, names);
	if (flags & STARTS_AFRESH)
		start_afresh(reader, names);
	sample.has_ip &= !(flags & LACKS_IP);
	sample.is_total = flags & HAS_COUNT;
	sample.count = sample.is_total ? pd_take_varint(&cursor) : 1;
	sample.comm = take_listed(reader, names, &cursor, true);
	sample.path = take_listed(reader, names, &cursor, true);
	sample.symbol = take_name(reader, names, &cursor);
	sample.srcline = take_name(reader, names, &cursor);
	take_stack(reader, names, &cursor);
	pd_stack_set(&sample.stack, reader->last.items, reader->last.count,
		     !(flags & FRAMES_ARE_NAMED)  ? PD_STACK_LOCATED
		     : flags & FRAMES_KEEP_PATHS  ? PD_STACK_NAMES_AND_PATHS
		     : flags & FRAMES_LACK_PLACES ? PD_STACK_NAMES_ONLY
						  : PD_STACK_NAMED);
	sample.stack.chain = (struct pd_text){ 0 };
	if (!(flags & KEEPS_USER_STATE))
		sample.stack.user = (struct pd_user_state){ 0 };
	reader->is_out_of_step = cursor.overrun || cursor.left ||
				 (reader->lines && reader->lines->message.length &&
				  !take_lines(reader->lines, names, record, &sample.stack));
	if (!reader->is_out_of_step)
		record->sample = sample;
	return !reader->is_out_of_step;
}

void pd_carried_reader_release(struct pd_carried_reader *reader)
{
	pd_buf_release(&reader->message);
	if (reader->lines)
		pd_carried_reader_release(reader->lines);
	free(reader->lines);
	free(reader->names.items);
	free(reader->passing.items);
	pd_arena_release(&reader->passing_texts);
	free(reader->frames.items);
	free(reader->last.items);
}
