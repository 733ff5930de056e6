#include "perfdata/order.h"

enum {
	CHUNK_SIZE = 1 << 20,
	PREFETCH_DISTANCE = 1024,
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

static inline bool is_before(const struct pd_run *a, const struct pd_run *b)
{
	return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

static void close_run(struct pd_order *order)
{
	size_t at = order->heap.count;

	if (!order->open.at)
		return;
	PD_PUSH(order->heap, order->open);
	for (; at && is_before(&order->open, &order->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap.items[at] = order->heap.items[(at - 1) / 2];
	order->heap.items[at] = order->open;
	order->open.at = order->open.end = NULL;
	order->held_bytes += sizeof(struct pd_run);
}

void pd_order_settle(struct pd_order *order)
{
	struct pd_run *runs = order->heap.items;

	if (PD_UNLIKELY(runs->at >= runs->end)) {
		/* Its last record is still on loan. */
		drop_chunk(order, order->spent);
		order->spent = runs->chunk;
		order->held_bytes -= sizeof(*runs);
		*runs = runs[--order->heap.count];
	}
	for (size_t at = 0, child; (child = 2 * at + 1) < order->heap.count; at = child) {
		child += child + 1 < order->heap.count && is_before(&runs[child + 1], &runs[child]);
		if (!is_before(&runs[child], &runs[at]))
			break;
		struct pd_run moved = runs[at];

		runs[at] = runs[child];
		runs[child] = moved;
	}
}

static size_t measure_run(const struct pd_events *events, struct pd_text bytes,
			  uint64_t *first_time, uint64_t *last_time)
{
	uint64_t latest = 1; /* a record with time 0 takes effect at once */
	size_t used = 0;

	while (bytes.length - used >= sizeof(struct perf_event_header)) {
		struct perf_event_header header = pd_header_of(pd_text_after(bytes, used));

		__builtin_prefetch(bytes.bytes + used + PREFETCH_DISTANCE);
		if (!pd_is_kernel_type(header.type) || header.size < sizeof(header) ||
		    header.size > bytes.length - used)
			break;
		uint64_t time =
			pd_time_of(events, (struct pd_text){ bytes.bytes + used, header.size });

		if (time < latest || time == PD_NO_TIME)
			break;
		if (!used)
			*first_time = time;
		latest = time;
		used += header.size;
	}
	if (used)
		*last_time = latest;
	return used;
}

size_t pd_order_add(struct pd_order *order, const struct pd_bytes *bytes, uint64_t *last_time)
{
	struct pd_text run = { bytes->text.bytes, PD_MIN(bytes->text.length, (size_t)CHUNK_SIZE) };
	struct pd_run *open = &order->open;
	uint64_t first_time = 0;

	run.length = measure_run(order->events, run, &first_time, last_time);
	if (!run.length)
		return 0;
	if (!bytes->stable)
		run.bytes = keep_copy(order, run);
	if (run.bytes != open->end || first_time < order->open_time ||
	    bytes->offset != open->end_offset) {
		close_run(order);
		*open = (struct pd_run){ .time = first_time,
					 .sequence = order->sequence++,
					 .at = run.bytes,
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
	order->due = time;
}

const char *pd_order_lowest_in(const struct pd_order *order, struct pd_text range)
{
	size_t lowest = PD_MIN(range.length, (uintptr_t)order->open.at - (uintptr_t)range.bytes);

	PD_EACH (run, order->heap)
		lowest = PD_MIN(lowest, (uintptr_t)run->at - (uintptr_t)range.bytes);
	return range.bytes + lowest;
}

void pd_order_release(struct pd_order *order)
{
	close_run(order);
	PD_EACH (run, order->heap)
		drop_chunk(order, run->chunk);
	drop_chunk(order, order->filling);
	drop_chunk(order, order->spent);
	free(order->heap.items);
}
