#include "debuginfo/dwarf/inflater.h"

#include <isa-l/igzip_lib.h>

enum {
	INPUT_STEP = 32 << 10,
	HISTORY = ISAL_DEF_HIST_SIZE, /* how far back the stream can copy from */
	LONGEST_COPY = ISAL_DEF_MAX_MATCH,
};

/*
 * ISA-L's state points only to the input and the output. It ends with its recent output, of which
 * the first `tmp_out_processed` bytes have been handed over.
 */
struct point {
	uint64_t input_given;
	struct inflate_state state;
};

struct pd_inflater {
	const struct pd_elf_file *binary;
	struct pd_text packed;
	struct pd_buf input;
	bool is_damaged;
	struct point now;
};

struct pd_inflater *pd_inflater_new(const struct pd_elf_file *binary, struct pd_text packed)
{
	struct pd_inflater *inflater = PD_NEW(pd_inflater);

	inflater->binary = binary;
	inflater->packed = packed;
	isal_inflate_init(&inflater->now.state);
	inflater->now.state.crc_flag = ISAL_ZLIB;
	return inflater;
}

void pd_inflater_free(struct pd_inflater *inflater)
{
	pd_buf_release(&inflater->input);
	free(inflater);
}

static void give_input(struct pd_inflater *inflater)
{
	struct pd_text rest = pd_text_after(inflater->packed, inflater->now.input_given);

	rest.length = PD_MIN(rest.length, (size_t)INPUT_STEP);
	inflater->input.length = 0;
	pd_elf_file_copy_part(inflater->binary, rest, &inflater->input);
	inflater->now.input_given += rest.length;
	inflater->now.state.next_in = (uint8_t *)inflater->input.bytes;
	inflater->now.state.avail_in = rest.length;
}

size_t pd_inflate(struct pd_inflater *inflater, char *out, uint32_t size)
{
	struct inflate_state *state = &inflater->now.state;

	state->next_out = (uint8_t *)out;
	state->avail_out = size;
	while (state->avail_out && state->block_state != ISAL_BLOCK_FINISH &&
	       !inflater->is_damaged) {
		uint32_t room = state->avail_out;

		if (!state->avail_in)
			give_input(inflater);
		bool had_input = state->avail_in;

		inflater->is_damaged = isal_inflate(state) != ISAL_DECOMP_OK ||
				       (!had_input && state->avail_out == room &&
					state->block_state != ISAL_BLOCK_FINISH);
	}
	return size - state->avail_out;
}

bool pd_inflater_ends_well(struct pd_inflater *inflater)
{
	return !pd_inflate(inflater, &(char){ 0 }, 1) && !inflater->is_damaged;
}

void pd_inflater_resume(struct pd_inflater *inflater, struct pd_text point)
{
	memcpy(&inflater->now, point.bytes, point.length);
	inflater->is_damaged = false;
}

/* Two marks for each byte of the history. They differ, and together give its place. */
static uint8_t mark_of(size_t place, bool is_second)
{
	return is_second ? place + 1 + place / 256 : place;
}

static size_t place_of(uint8_t first_mark, uint8_t second_mark)
{
	return (size_t)(uint8_t)(second_mark - first_mark - 1) * 256 + first_mark;
}

/* Appends all the output that can still copy from the history, with marks in place of that. */
static void inflate_marks(struct pd_inflater *inflater, size_t history_size, bool is_second,
			  struct pd_buf *out)
{
	struct inflate_state *state = &inflater->now.state;
	uint8_t *history = state->tmp_out_buffer + state->tmp_out_processed - history_size;
	size_t size = HISTORY + LONGEST_COPY;

	for (size_t place = 0; place < history_size; place++)
		history[place] = mark_of(place, is_second);
	state->crc_flag = ISAL_DEFLATE;
	out->length += pd_inflate(inflater, pd_buf_room(out, size), size);
}

/*
 * Most bytes of the history are never copied from, and need not be saved. Two trial runs show which
 * are: their outputs differ just where they hold marks.
 */
static void clear_unused_history(struct pd_inflater *inflater, struct pd_text point, char *output)
{
	size_t handed_over = inflater->now.state.tmp_out_processed;
	size_t size = PD_MIN(handed_over, (size_t)HISTORY);
	PD_LOCAL(pd_buf) first = { 0 };
	PD_LOCAL(pd_buf) second = { 0 };

	pd_inflater_resume(inflater, point);
	inflate_marks(inflater, size, false, &first);
	pd_inflater_resume(inflater, point);
	inflate_marks(inflater, size, true, &second);
	pd_inflater_resume(inflater, point);

	const uint8_t *history = inflater->now.state.tmp_out_buffer + handed_over - size;

	memset(output, 0, handed_over);
	output += handed_over - size;
	for (size_t i = 0; i < PD_MIN(first.length, second.length); i++) {
		size_t place = place_of(first.bytes[i], second.bytes[i]);

		if (place < size)
			output[place] = (char)history[place];
	}
}

void pd_inflater_save(struct pd_inflater *inflater, struct pd_buf *point)
{
	const size_t output_offset = offsetof(struct point, state.tmp_out_buffer);
	struct point *now = &inflater->now;

	now->input_given -= now->state.avail_in;
	now->state.avail_in = 0;
	point->length = 0;
	pd_put(point, now, output_offset + now->state.tmp_out_valid);
	clear_unused_history(inflater, pd_buf_text(point), point->bytes + output_offset);
}
