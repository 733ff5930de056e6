/*
 * order: puts records in time order by merging the runs in which each ring wrote them.
 *
 * Add records until a round marker, release, and take until nothing more is due. Stable bytes are
 * used where they lie and others are copied. A zeroed struct is empty.
 */
#pragma once

#include "format/perfdata/events.h"
#include "format/perfdata/framer.h"
#include "format/perfdata/run_measurer.h"
#include "format/perfdata/stretch.h"

/* Past this much held for want of round markers, records are let go early. */
#define PD_MAX_HELD_BYTES (UINT64_C(1) << 30)

/* Records that lie side by side and are already in order. Its size fits in 16 bits. */
struct pd_ordered_run {
	uint64_t sequence;
	const char *at, *end;
	uint64_t end_offset; /* in the input */
	uint64_t last_time;
	uint64_t other_time; /* of its first record that is no sample; or PD_NO_TIME */
	uint16_t size;       /* of the record at `at` */
	uint16_t whole_size; /* before any was taken */
	bool was_packed;
	struct pd_chunk *chunk; /* that holds them; NULL for stable bytes */
};

/* Small, since two of these change places for almost every record. */
struct pd_next {
	uint64_t time; /* of the run's first record */
	struct pd_ordered_run *run;
};

/* Stable bytes that have been taken, but not yet paged out. */
struct pd_taken_range {
	const char *end;
	uint64_t end_offset; /* in the input */
	size_t size;
};

/* A part of a mapped file that is paged out whole each time `step` more bytes have been taken. */
struct pd_repaging {
	struct pd_text range; /* the caller may set these two */
	size_t step;
	size_t taken;
};

struct pd_order {
	PD_VEC(struct pd_next) heap;
	struct pd_next open; /* still growing, and not yet in the heap; may have no run */
	uint64_t latest;     /* of all records added */
	uint64_t due;        /* records up to this time may be taken; 0: none */
	uint64_t sequence;
	PD_VEC(struct pd_next) chosen; /* scratch */
	struct pd_run_measurer measurer;
	struct pd_ordered_run *spare; /* or NULL */
	struct pd_chunk *filling, *spent;
	struct pd_taken_range taken[4];
	struct pd_repaging repaging;
	uint64_t held_bytes;
	bool saw_change; /* stable bytes were overwritten while they waited */
};

/*
 * Adds the leading records that are whole, the kernel's, timed and in order. Returns their size,
 * and sets `last_time` unless that is 0.
 */
size_t pd_order_add(struct pd_order *order, const struct pd_events *events,
		    const struct pd_bytes *bytes, uint64_t *last_time);
/* Makes records up to that time due. */
void pd_order_release_until(struct pd_order *order, uint64_t time);
/* The lowest address in `range` at which a record still waits; else the range's end. */
const char *pd_order_lowest_in(const struct pd_order *order, struct pd_text range);
/*
 * A faster pd_order_take, for as long as that would give samples in stable bytes and nothing
 * unusual is met. It stops once the stretch has `size` bytes, which it may pass by two runs.
 */
void pd_order_take_samples(struct pd_order *order, const struct pd_events *events,
			   struct pd_stretch *stretch, size_t size);
/*
 * Takes all samples up to some time, a run at a time and without merging them. It stops short of
 * any other record. Returns whether it stopped only because the stretch would pass `size` bytes.
 */
bool pd_order_take_pieces(struct pd_order *order, const struct pd_events *events,
			  struct pd_stretch *stretch, size_t size);
void pd_order_release(struct pd_order *order);

/* Takes the first run, which has ended, out of the heap. */
void pd_order_end_run(struct pd_order *order);

static inline bool pd_is_before(uint64_t time, const struct pd_ordered_run *run,
				const struct pd_next *other)
{
	return PD_LIKELY(time != other->time) ? time < other->time
					      : run->sequence < other->run->sequence;
}

/* Puts a run in a place of the heap, and lets it sink to where it belongs. */
static inline void pd_heap_sink(struct pd_next *heap, size_t count, size_t place, uint64_t time,
				struct pd_ordered_run *run)
{
	struct pd_next *at = &heap[place];

	for (size_t index = 2 * place + 1; index < count; index = 2 * index + 1) {
		if (index + 1 < count)
			index += pd_is_before(heap[index + 1].time, heap[index + 1].run,
					      &heap[index]);
		if (pd_is_before(time, run, &heap[index]))
			break;
		*at = heap[index];
		at = &heap[index];
	}
	*at = (struct pd_next){ time, run };
}

static inline uint64_t pd_run_offset(const struct pd_ordered_run *run)
{
	return run->end_offset - (run->was_packed ? 0 : run->end - run->at);
}

/* The oldest record, if it is due. It is borrowed until the next call. */
static inline __attribute__((always_inline)) bool
pd_order_take(struct pd_order *order, const struct pd_events *events, struct pd_bytes *record)
{
	if (!order->heap.count || order->heap.items->time > order->due) {
		order->due = 0;
		return false;
	}
	struct pd_ordered_run *run = order->heap.items->run;
	const char *at = run->at;

	record->text = (struct pd_text){ at, run->size };
	record->offset = pd_run_offset(run);
	record->is_foreign = false;
	record->stable = !run->chunk;
	record->were_packed = run->was_packed;
	run->at = at += record->text.length;
	if (PD_UNLIKELY(at >= run->end)) {
		pd_order_end_run(order);
		return true;
	}
	struct pd_text next = { at, pd_first_size((struct pd_text){ at, run->end - at }) };

	if (PD_UNLIKELY(!next.length)) {
		order->saw_change = true;
		pd_order_end_run(order);
		return true;
	}
	run->size = next.length;
	pd_prefetch_records(next);
	pd_heap_sink(order->heap.items, order->heap.count, 0, pd_time_of(events, next), run);
	return true;
}
