/*
 * slice: one perf.data being written: the whole recording, or a rotated part that stands alone.
 *
 * Append whole records to `records`, and call pd_slice_drain after each.
 */
#pragma once

#include "model/tally.h"
#include "record/counters.h"
#include "record/destination.h"
#include "record/kernel.h"
#include "record/live_tasks.h"

struct pd_slice {
	const struct pd_counters *counters;
	struct pd_destination *destination;
	struct pd_live_tasks *tasks;
	const struct pd_kernel *kernel;

	struct pd_buf tracing_data;
	struct pd_container *container;
	struct ZSTD_CCtx_s *compressor; /* one zstd stream for each file */
	struct pd_buf batch;            /* records waiting to be compressed */
	struct pd_buf *records;
	size_t drain_size;
	uint64_t head_size;              /* of all that precedes the first record from a ring */
	uint64_t round_position;         /* where the last round ended */
	unsigned rounds_owed;            /* round markers that a pipe's reader needs to flush all */
	uint64_t first_time, last_time;  /* of its samples; the caller keeps them */
	PD_VEC(struct pd_tally) tallies; /* the same, by event */
	int64_t wall_clock_offset;
	uint64_t watched_from, watched_until; /* with --off-cpu */
};

/*
 * Opens the destination and writes the machine's current state. It borrows its pointer arguments.
 */
bool pd_slice_open(struct pd_slice *slice, const struct pd_counters *counters,
		   struct pd_destination *destination, struct pd_live_tasks *tasks,
		   const struct pd_kernel *kernel, uint64_t time);
/* Ends it at that time, and starts the next. The times matter only with --off-cpu. */
bool pd_slice_rotate(struct pd_slice *slice, uint64_t time);
/*
 * With --off-cpu: notes that all records up to that time have been appended, so that even a
 * truncated file shows a thread that hangs.
 */
void pd_slice_note_watch(struct pd_slice *slice, uint64_t time);
/* Makes everything so far readable, and excludes it from the size at which the slice rotates. */
bool pd_slice_end_head(struct pd_slice *slice);
bool pd_slice_write_out(struct pd_slice *slice);
/*
 * Call one of these after each pass over the ring buffers. A checkpoint makes everything so far
 * readable.
 */
bool pd_slice_end_pass(struct pd_slice *slice);
bool pd_slice_checkpoint(struct pd_slice *slice);
bool pd_slice_end(struct pd_slice *slice, uint64_t time);
void pd_slice_release(struct pd_slice *slice);

static inline bool pd_slice_drain(struct pd_slice *slice)
{
	return slice->records->length < slice->drain_size || pd_slice_write_out(slice);
}

static inline uint64_t pd_slice_size(const struct pd_slice *slice)
{
	return slice->destination->output->flushed + slice->destination->output->buf.length;
}
