#include "format/perfdata/order.h"

enum {
	CHUNK_SIZE = 1 << 20,
	RUN_COST = sizeof(struct pd_ordered_run) + 2 * sizeof(struct pd_next),
};

struct pd_chunk {
	size_t holders; /* its runs, and the order while it fills it */
	size_t used;
	char bytes[CHUNK_SIZE];
};

static void drop_chunk(struct pd_order *order, struct pd_chunk *chunk)
{
	if (chunk && !--chunk->holders) {
		order->held_bytes -= sizeof(*chunk);
		free(chunk);
	}
}

static const char *keep_copy(struct pd_order *order, struct pd_text bytes)
{
	struct pd_chunk *chunk = order->filling;

	if (!chunk || bytes.length > CHUNK_SIZE - chunk->used) {
		drop_chunk(order, chunk);
		chunk = order->filling = pd_resize(NULL, 1, sizeof(*chunk));
		chunk->holders = 1;
		chunk->used = 0;
		order->held_bytes += sizeof(*chunk);
	}
	chunk->used += bytes.length;
	return memcpy(chunk->bytes + chunk->used - bytes.length, bytes.bytes, bytes.length);
}

static void close_run(struct pd_order *order)
{
	if (order->open.run)
		PD_PUSH(order->closed, order->open);
	order->open.run = NULL;
}

static void put_in_heap(struct pd_order *order, struct pd_next added)
{
	size_t at = order->heap.count;

	PD_PUSH(order->heap, added);
	for (; at && pd_is_before(added.time, added.run, &order->heap.items[(at - 1) / 2]);
	     at = (at - 1) / 2)
		order->heap.items[at] = order->heap.items[(at - 1) / 2];
	order->heap.items[at] = added;
}

void pd_order_end_run(struct pd_order *order)
{
	PD_AUTO_FREE struct pd_ordered_run *ended = order->heap.items->run;
	struct pd_next last = order->heap.items[--order->heap.count];

	/* Its last record is still on loan. */
	drop_chunk(order, order->spent);
	order->spent = ended->chunk;
	order->held_bytes -= RUN_COST;
	if (order->heap.count)
		pd_heap_sink(order->heap.items, order->heap.count, last.time, last.run);
}

static size_t measure_run(const struct pd_events *events, struct pd_text bytes,
			  uint16_t *first_size, uint64_t *first_time, uint64_t *last_time)
{
	uint64_t latest = 1; /* a record with time 0 takes effect at once */
	size_t used = 0;

	while (bytes.length - used >= sizeof(struct perf_event_header)) {
		struct perf_event_header header = pd_header_of(pd_text_after(bytes, used));

		/* Little is done for each record here, so memory has to be asked far ahead. */
		__builtin_prefetch(bytes.bytes + used + 4 * PD_PREFETCH_DISTANCE);
		__builtin_prefetch(bytes.bytes + used + 4 * PD_PREFETCH_DISTANCE + 64);
		if (!pd_is_kernel_type(header.type) || header.size < sizeof(header) ||
		    header.size > bytes.length - used)
			break;
		uint64_t time =
			pd_time_of(events, (struct pd_text){ bytes.bytes + used, header.size });

		if (time < latest || time == PD_NO_TIME)
			break;
		if (!used) {
			*first_size = header.size;
			*first_time = time;
		}
		latest = time;
		used += header.size;
	}
	if (used)
		*last_time = latest;
	return used;
}

size_t pd_order_add(struct pd_order *order, const struct pd_events *events,
		    const struct pd_bytes *bytes, uint64_t *last_time)
{
	struct pd_text run = { bytes->text.bytes, PD_MIN(bytes->text.length, (size_t)CHUNK_SIZE) };
	struct pd_ordered_run *open = order->open.run;
	uint64_t first_time = 0;
	uint16_t first_size = 0;

	run.length = measure_run(events, run, &first_size, &first_time, last_time);
	if (!run.length)
		return 0;
	if (!bytes->stable)
		run.bytes = keep_copy(order, run);
	if (!open || run.bytes != open->end || first_time < order->open_time ||
	    bytes->offset != open->end_offset) {
		close_run(order);
		open = PD_NEW(pd_ordered_run);
		order->open = (struct pd_next){ first_time, open };
		order->held_bytes += RUN_COST;
		*open = (struct pd_ordered_run){ .sequence = order->sequence++,
						 .at = run.bytes,
						 .size = first_size,
						 .was_packed = bytes->were_packed,
						 .chunk = bytes->stable ? NULL : order->filling };
		if (open->chunk)
			open->chunk->holders++;
	}
	open->end = run.bytes + run.length;
	open->end_offset = bytes->offset + (bytes->were_packed ? 0 : run.length);
	order->open_time = *last_time;
	order->latest = PD_MAX(order->latest, *last_time);
	return run.length;
}

void pd_order_release_until(struct pd_order *order, uint64_t time)
{
	close_run(order);
	PD_EACH (closed, order->closed)
		put_in_heap(order, *closed);
	order->closed.count = 0;
	order->due = time;
}

static inline bool is_timed_sample(struct perf_event_header header, size_t time_at, size_t room)
{
	return header.type == PERF_RECORD_SAMPLE && header.size >= time_at + sizeof(uint64_t) &&
	       header.size <= room;
}

void pd_order_take_samples(struct pd_order *order, const struct pd_events *events,
			   struct pd_stretch *stretch, size_t size)
{
	struct pd_next *heap = order->heap.items;
	struct pd_raw_sample *out = stretch->samples.items + stretch->samples.count;
	size_t count = order->heap.count, time_at = events->common_time_at, taken = stretch->size;
	uint64_t due = order->due;

	while (count && time_at && taken < size && heap->time <= due) {
		struct pd_ordered_run *run = heap->run;
		const char *at = run->at, *next = at + run->size;
		size_t left = run->end - next;

		if (PD_UNLIKELY(run->chunk || left < sizeof(struct perf_event_header) ||
				PD_LOAD(uint32_t, at) != PERF_RECORD_SAMPLE))
			break;
		struct perf_event_header header = PD_LOAD(struct perf_event_header, next);

		if (PD_UNLIKELY(!is_timed_sample(header, time_at, left)))
			break;
		taken += run->size;
		*out++ = (struct pd_raw_sample){ at, (run->end_offset - (run->end - at)) << 16 |
							     run->size };
		run->at = next;
		run->size = header.size;
		__builtin_prefetch(next + PD_PREFETCH_DISTANCE);
		pd_heap_sink(heap, count, PD_LOAD(uint64_t, next + time_at), run);
	}
	stretch->samples.count = out - stretch->samples.items;
	stretch->size = taken;
}

static size_t place_in(struct pd_text range, const struct pd_ordered_run *run)
{
	return run ? PD_MIN(range.length, (uintptr_t)run->at - (uintptr_t)range.bytes)
		   : range.length;
}

const char *pd_order_lowest_in(const struct pd_order *order, struct pd_text range)
{
	range.length = place_in(range, order->open.run);
	PD_EACH (next, order->heap)
		range.length = place_in(range, next->run);
	PD_EACH (next, order->closed)
		range.length = place_in(range, next->run);
	return range.bytes + range.length;
}

void pd_order_release(struct pd_order *order)
{
	pd_order_release_until(order, 0);
	PD_EACH (next, order->heap) {
		drop_chunk(order, next->run->chunk);
		free(next->run);
	}
	drop_chunk(order, order->filling);
	drop_chunk(order, order->spent);
	free(order->heap.items);
	free(order->closed.items);
}
