#include "store/archive/gzip.h"

#include "base/task.h"

#include <libdeflate.h>

enum {
	PIECE_SIZE = 1 << 20,
	LANES = 4,
	LEVEL = 2,
};

/* The work of one thread. */
struct lane {
	struct libdeflate_compressor *compressor;
	struct pd_buf plain, packed;
	struct pd_task task;
};

struct pd_gzip {
	struct pd_output *output;
	struct lane lanes[LANES];
	size_t filling;
};

struct pd_gzip *pd_gzip_new(struct pd_output *output)
{
	struct pd_gzip *gzip = PD_NEW(pd_gzip);

	gzip->output = output;
	for (size_t i = 0; i < LANES; i++)
		if (!(gzip->lanes[i].compressor = libdeflate_alloc_compressor(LEVEL)))
			pd_out_of_memory();
	return gzip;
}

void pd_gzip_free(struct pd_gzip *gzip)
{
	for (size_t i = 0; i < LANES; i++) {
		pd_task_await(&gzip->lanes[i].task);
		libdeflate_free_compressor(gzip->lanes[i].compressor);
		pd_buf_release(&gzip->lanes[i].plain);
		pd_buf_release(&gzip->lanes[i].packed);
	}
	free(gzip);
}

static void *compress_lane(void *context)
{
	struct lane *lane = context;
	size_t bound = libdeflate_gzip_compress_bound(lane->compressor, lane->plain.length);

	lane->packed.length =
		libdeflate_gzip_compress(lane->compressor, lane->plain.bytes, lane->plain.length,
					 pd_buf_room(&lane->packed, bound), bound);
	lane->plain.length = 0;
	return NULL;
}

/* Starts on the lane that was being filled, and frees the next, which holds the oldest piece. */
static bool advance(struct pd_gzip *gzip)
{
	struct lane *lane = &gzip->lanes[gzip->filling];

	if (lane->plain.length)
		pd_task_start(&lane->task, compress_lane, lane);
	gzip->filling = (gzip->filling + 1) % LANES;
	lane = &gzip->lanes[gzip->filling];
	pd_task_await(&lane->task);
	pd_put_text(&gzip->output->buf, pd_buf_text(&lane->packed));
	lane->packed.length = 0;
	return pd_output_drain(gzip->output);
}

bool pd_gzip_write(struct pd_gzip *gzip, struct pd_text bytes)
{
	while (bytes.length) {
		struct pd_buf *plain = &gzip->lanes[gzip->filling].plain;
		size_t taken = PD_MIN(bytes.length, PIECE_SIZE - plain->length);

		pd_put(plain, bytes.bytes, taken);
		bytes = pd_text_after(bytes, taken);
		if (plain->length == PIECE_SIZE && !advance(gzip))
			return false;
	}
	return true;
}

bool pd_gzip_flush(struct pd_gzip *gzip)
{
	for (size_t i = 0; i < LANES; i++)
		if (!advance(gzip))
			return false;
	return true;
}
