#include "debuginfo/dwarf/inflater.h"

#include <isa-l/igzip_lib.h>

enum {
	INPUT_STEP = 32 << 10,
	HISTORY = ISAL_DEF_HIST_SIZE, /* how far back the stream can copy from */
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
	bool is_damaged, has_ended_well;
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
	inflater->has_ended_well = !pd_inflate(inflater, &(char){ 0 }, 1) && !inflater->is_damaged;
	return inflater->has_ended_well;
}

static void skip_checksum(struct inflate_state *state)
{
	if (state->wrapper_flag) /* the header has been read */
		state->crc_flag = ISAL_DEFLATE;
}

void pd_inflater_resume(struct pd_inflater *inflater, struct pd_text point)
{
	memcpy(&inflater->now, point.bytes, point.length);
	inflater->is_damaged = false;
	if (inflater->has_ended_well)
		skip_checksum(&inflater->now.state);
}

/* Each byte of the history has two marks. They differ, and together give its place. */
static void put_marks(uint8_t *history, bool is_second)
{
	for (size_t high = 0; high < HISTORY / 256; high++) {
		uint8_t mark = is_second ? high + 1 : 0;

		for (size_t low = 0; low < 256; low++)
			history[high * 256 + low] = mark++;
	}
}

/* Equal bytes are no marks, and give a place beyond the history. */
static size_t place_of(uint8_t first_mark, uint8_t second_mark)
{
	return (size_t)(uint8_t)(second_mark - first_mark - 1) * 256 + first_mark;
}

/* Makes all the output that can still copy from the history, with marks in place of that. */
static void try_with_marks(struct pd_inflater *inflater, bool is_second, struct pd_buf *out)
{
	struct inflate_state *state = &inflater->now.state;
	size_t size = state->tmp_out_valid - state->tmp_out_processed + HISTORY;

	put_marks(state->tmp_out_buffer + state->tmp_out_valid - HISTORY, is_second);
	skip_checksum(state);
	out->length = pd_inflate(inflater, pd_buf_room(out, size), size);
}

/*
 * Most bytes of the history are never copied from, and need not be saved. Two trial runs show which
 * are: their outputs differ just where they hold marks.
 */
static void clear_unused_history(struct pd_inflater *inflater, struct pd_buf *point)
{
	char *recent = point->bytes + offsetof(struct point, state.tmp_out_buffer);
	char *history = point->bytes + point->length - HISTORY;
	size_t handed_over = inflater->now.state.tmp_out_processed;
	char masks[256 * 256] = { 0 };
	PD_LOCAL(pd_buf) first = { 0 };
	PD_LOCAL(pd_buf) second = { 0 };

	try_with_marks(inflater, false, &first);
	pd_inflater_resume(inflater, pd_buf_text(point));
	try_with_marks(inflater, true, &second);
	for (size_t i = 0; i < PD_MIN(first.length, second.length); i++)
		masks[place_of(first.bytes[i], second.bytes[i])] = ~0;
	for (size_t place = 0; place < HISTORY; place++)
		history[place] &= masks[place];
	memset(recent, 0, PD_MIN(handed_over, (size_t)(history - recent)));
}

void pd_inflater_save(struct pd_inflater *inflater, struct pd_buf *point)
{
	struct point *now = &inflater->now;

	now->input_given -= now->state.avail_in;
	now->state.avail_in = 0;
	point->length = 0;
	pd_put(point, now, offsetof(struct point, state.tmp_out_buffer) + now->state.tmp_out_valid);
	if (now->state.tmp_out_valid >= HISTORY)
		clear_unused_history(inflater, point);
	/* So the stream's checksum covers each point too. */
	pd_inflater_resume(inflater, pd_buf_text(point));
}
