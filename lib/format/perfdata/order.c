#include "format/perfdata/order.h"

enum {
	CHUNK_SIZE = 1 << 20,
	MOST_RUNS_FOR_PIECES = 1 << 16, /* as all are looked at for each stretch */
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

static void put_in_heap(struct pd_order *order, struct pd_next added)
{
	size_t at = order->heap.count;

	PD_PUSH(order->heap, added);
	for (; at && pd_is_before(added.time, added.run, &order->heap.items[(at - 1) / 2]);
	     at = (at - 1) / 2)
		order->heap.items[at] = order->heap.items[(at - 1) / 2];
	order->heap.items[at] = added;
}

static void close_run(struct pd_order *order)
{
	if (order->open.run)
		put_in_heap(order, order->open);
	order->open.run = NULL;
}

static struct pd_next take_from_heap(struct pd_order *order)
{
	struct pd_next first = order->heap.items[0], last = order->heap.items[--order->heap.count];

	if (order->heap.count)
		pd_heap_sink(order->heap.items, order->heap.count, last.time, last.run);
	return first;
}

static void free_run(struct pd_order *order, struct pd_ordered_run *run)
{
	/* Its last record is still on loan. */
	drop_chunk(order, order->spent);
	order->spent = run->chunk;
	order->held_bytes -= RUN_COST;
	free(order->spare);
	order->spare = run;
}

void pd_order_end_run(struct pd_order *order)
{
	free_run(order, take_from_heap(order).run);
}

size_t pd_order_add(struct pd_order *order, const struct pd_events *events,
		    const struct pd_bytes *bytes, uint64_t *last_time)
{
	struct pd_ordered_run *open = order->open.run;
	struct pd_run_measures measures = pd_measure_next_run(&order->measurer, events, bytes);
	struct pd_text run = { measures.start, measures.length };

	if (!run.length)
		return 0;
	if (!bytes->stable)
		run.bytes = keep_copy(order, run);
	if (!open || run.bytes != open->end || measures.first_time < open->last_time ||
	    bytes->offset != open->end_offset ||
	    run.bytes + run.length - open->at > PD_LONGEST_RUN) {
		close_run(order);
		open = PD_MOVE(order->spare) ?: PD_NEW(pd_ordered_run);
		order->open = (struct pd_next){ measures.first_time, open };
		order->held_bytes += RUN_COST;
		*open = (struct pd_ordered_run){ .sequence = order->sequence++,
						 .at = run.bytes,
						 .other_time = PD_NO_TIME,
						 .size = measures.first_size,
						 .was_packed = bytes->were_packed,
						 .chunk = bytes->stable ? NULL : order->filling };
		if (open->chunk)
			open->chunk->holders++;
	}
	open->end = run.bytes + run.length;
	open->end_offset = bytes->offset + (bytes->were_packed ? 0 : run.length);
	open->other_time = PD_MIN(open->other_time, measures.other_time);
	*last_time = open->last_time = measures.last_time;
	order->latest = PD_MAX(order->latest, *last_time);
	return run.length;
}

void pd_order_release_until(struct pd_order *order, uint64_t time)
{
	close_run(order);
	order->due = time;
}

static inline bool starts_with_timed_sample(struct pd_text records, size_t time_at)
{
	return pd_first_size(records) >= time_at + sizeof(uint64_t) &&
	       pd_header_of(records).type == PERF_RECORD_SAMPLE;
}

/* The time up to which the heap's first run certainly stays first. */
static inline uint64_t end_of_lead(const struct pd_next *heap, size_t count, uint64_t due)
{
	if (count > 1)
		due = PD_MIN(due, heap[1].time - 1);
	return count > 2 ? PD_MIN(due, heap[2].time - 1) : due;
}

void pd_order_take_samples(struct pd_order *order, const struct pd_events *events,
			   struct pd_stretch *stretch, size_t size)
{
	struct pd_next *heap = order->heap.items;
	size_t count = order->heap.count, time_at = events->common_time_at;
	uint64_t due = order->due, time = 0;
	bool is_usual = time_at;

	PD_RESERVE(stretch->pieces,
		   stretch->pieces.count + 2 + (size + PD_LONGEST_RUN) / (time_at + sizeof(time)));
	struct pd_raw_samples *out = stretch->pieces.items + stretch->pieces.count;

	while (is_usual && count && stretch->size < size && heap->time <= due) {
		struct pd_ordered_run *run = heap->run;
		struct pd_text sample = { run->at, run->size };
		uint64_t next_time = heap->time, lead = end_of_lead(heap, count, due);
		uint64_t offset = pd_run_offset(run);
		const char *end = run->end;

		if (run->chunk || pd_header_of(sample).type != PERF_RECORD_SAMPLE)
			break;
		if (run->last_time <= lead && run->other_time == PD_NO_TIME) {
			*out++ = (struct pd_raw_samples){ run->at, end - run->at, false, offset };
			stretch->size += end - run->at;
			time = run->last_time;
			pd_order_end_run(order);
			count--;
			continue;
		}
		do {
			struct pd_text rest = { sample.bytes + sample.length,
						end - sample.bytes - sample.length };

			if (PD_UNLIKELY(!starts_with_timed_sample(rest, time_at))) {
				is_usual = false;
				break;
			}
			*out++ = (struct pd_raw_samples){ sample.bytes, sample.length, false,
							  offset };
			time = next_time;
			offset += sample.length;
			sample = (struct pd_text){ rest.bytes, pd_header_of(rest).size };
			next_time = PD_LOAD(uint64_t, rest.bytes + time_at);
			pd_prefetch_records(sample);
		} while (next_time <= lead);
		stretch->size += sample.bytes - run->at;
		run->at = sample.bytes;
		run->size = sample.length;
		pd_heap_sink(heap, count, next_time, run);
	}
	stretch->pieces.count = out - stretch->pieces.items;
	stretch->last_time = PD_MAX(stretch->last_time, time);
}

/* Puts what is after `until` back in the heap. */
static void take_piece(struct pd_order *order, const struct pd_events *events,
		       struct pd_next chosen, uint64_t until, struct pd_stretch *stretch)
{
	struct pd_ordered_run *run = chosen.run;
	struct pd_text all = { run->at, run->end - run->at };
	struct pd_run_measures piece =
		run->last_time <= until ? (struct pd_run_measures){ .length = all.length,
								    .last_time = run->last_time }
					: pd_measure_run(events, all, until);
	struct pd_text rest = pd_text_after(all, piece.length);

	if (piece.length)
		pd_stretch_add(stretch,
			       (struct pd_bytes){ { all.bytes, piece.length },
						  pd_run_offset(run),
						  run->was_packed,
						  .stable = !run->chunk },
			       piece.last_time);
	rest.length = pd_first_size(rest);
	if (!rest.length) {
		order->saw_change |= piece.length != all.length;
		return free_run(order, run);
	}
	run->at = rest.bytes;
	run->size = rest.length;
	put_in_heap(order, (struct pd_next){ pd_time_of(events, rest), run });
}

bool pd_order_take_pieces(struct pd_order *order, const struct pd_events *events,
			  struct pd_stretch *stretch, size_t size)
{
	uint64_t until = order->due;
	size_t planned = stretch->size;

	if (order->heap.count > MOST_RUNS_FOR_PIECES)
		return false;
	PD_EACH (next, order->heap)
		until = PD_MIN(until, next->run->other_time - 1);
	order->chosen.count = 0;
	while (order->heap.count && order->heap.items->time <= until && planned < size) {
		PD_PUSH(order->chosen, take_from_heap(order));
		const struct pd_ordered_run *run = order->chosen.items[order->chosen.count - 1].run;

		planned += run->end - run->at;
	}
	bool is_full = order->heap.count && order->heap.items->time <= until;

	if (is_full)
		until = order->heap.items->time - 1;
	PD_EACH (chosen, order->chosen)
		take_piece(order, events, *chosen, until, stretch);
	return is_full && 2 * stretch->size > size;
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
	return range.bytes + range.length;
}

void pd_order_release(struct pd_order *order)
{
	close_run(order);
	PD_EACH (next, order->heap) {
		drop_chunk(order, next->run->chunk);
		free(next->run);
	}
	drop_chunk(order, order->filling);
	drop_chunk(order, order->spent);
	free(order->spare);
	free(order->heap.items);
	free(order->chosen.items);
	pd_run_measurer_release(&order->measurer);
}
