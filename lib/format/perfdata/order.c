#include "format/perfdata/order.h"

#include "base/page_out.h"

enum {
	CHUNK_SIZE = 1 << 20,
	MOST_RUNS_FOR_PIECES = 1 << 16, /* as all are looked at for each stretch */
	STILL_IN_USE = 4 << 20,         /* by stretches, at the end of what has been taken */
	PAGING_STEP = 2 << 20,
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
		pd_heap_sink(order->heap.items, order->heap.count, 0, last.time, last.run);
	return first;
}

/* The one that the run continues in the same file, or else a new one in place of the smallest. */
static struct pd_taken_range *range_of(struct pd_order *order, const struct pd_ordered_run *run)
{
	struct pd_taken_range *smallest = order->taken;

	for (size_t i = 0; i < PD_COUNT(order->taken); i++) {
		struct pd_taken_range *range = &order->taken[i];
		uint64_t step = run->end_offset - range->end_offset;

		if (step <= PD_LONGEST_RUN + PD_WORD &&
		    (uintptr_t)range->end + step == (uintptr_t)run->end)
			return range;
		if (range->size < smallest->size)
			smallest = range;
	}
	*smallest = (struct pd_taken_range){ run->end, run->end_offset, 0 };
	return smallest;
}

/*
 * The reader gives back all below the first run that waits. In a large round that is not enough, as
 * each ring's part of it is taken at its own pace.
 */
static void page_out_behind(struct pd_order *order, const struct pd_ordered_run *run)
{
	struct pd_taken_range *range = range_of(order, run);

	*range = (struct pd_taken_range){ run->end, run->end_offset,
					  range->size + (run->end - range->end) };
	if (range->size < STILL_IN_USE + PAGING_STEP)
		return;
	pd_page_out(range->end - range->size, range->end - STILL_IN_USE);
	range->size = STILL_IN_USE;
}

static void page_out_again(struct pd_repaging *repaging, const struct pd_ordered_run *run)
{
	repaging->taken += run->whole_size;
	if (repaging->taken < repaging->step)
		return;
	pd_page_out(repaging->range.bytes, repaging->range.bytes + repaging->range.length);
	repaging->taken = 0;
}

static void free_run(struct pd_order *order, struct pd_ordered_run *run)
{
	if (order->repaging.step)
		page_out_again(&order->repaging, run);
	if (!run->chunk)
		page_out_behind(order, run);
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
	open->whole_size = open->end - open->at;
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

static inline bool starts_with_stable_sample(const struct pd_ordered_run *run)
{
	return !run->chunk &&
	       pd_header_of((struct pd_text){ run->at, run->size }).type == PERF_RECORD_SAMPLE;
}

/* What pd_order_take_samples has taken so far. */
struct taking {
	struct pd_raw_samples *out;
	size_t size, time_at;
	uint64_t last_time;
};

/* Takes the run's first sample, and more up to that time. False at anything unusual, or its end. */
PD_INLINE bool take_lead(struct taking *taking, struct pd_next *next, uint64_t until)
{
	struct pd_ordered_run *run = next->run;

	do {
		struct pd_text rest = { run->at + run->size, run->end - run->at - run->size };

		if (PD_UNLIKELY(!starts_with_timed_sample(rest, taking->time_at)))
			return false;
		*taking->out++ =
			(struct pd_raw_samples){ run->at, run->size, false, pd_run_offset(run) };
		taking->size += run->size;
		taking->last_time = next->time;
		run->at = rest.bytes;
		run->size = pd_header_of(rest).size;
		next->time = PD_LOAD(uint64_t, rest.bytes + taking->time_at);
		pd_prefetch_records((struct pd_text){ run->at, run->size });
	} while (next->time <= until);
	return true;
}

/* The time up to which no run but the heap's first and its second has a record. */
static inline uint64_t end_of_pair(const struct pd_next *heap, size_t count, size_t second,
				   uint64_t due)
{
	size_t others[] = { 3 - second, 2 * second + 1, 2 * second + 2 };

	for (size_t i = 0; i < PD_COUNT(others) && others[i] < count; i++)
		due = PD_MIN(due, heap[others[i]].time - 1);
	return due;
}

/* Two busy CPUs take turns with nearly every sample, and the heap need not see each turn. */
PD_INLINE bool take_turns(struct taking *taking, struct pd_next *heap, size_t count, size_t second,
			  uint64_t due)
{
	struct pd_next a = heap[0], b = heap[second];
	uint64_t until = starts_with_stable_sample(b.run) ? end_of_pair(heap, count, second, due)
							  : PD_MIN(due, b.time - 1);
	bool is_usual;

	while ((is_usual = take_lead(taking, &a, PD_MIN(until, b.time - 1))) && b.time < a.time &&
	       b.time <= until && (is_usual = take_lead(taking, &b, PD_MIN(until, a.time - 1))) &&
	       a.time < b.time && a.time <= until)
		;
	pd_heap_sink(heap, count, second, b.time, b.run);
	pd_heap_sink(heap, count, 0, a.time, a.run);
	return is_usual;
}

void pd_order_take_samples(struct pd_order *order, const struct pd_events *events,
			   struct pd_stretch *stretch, size_t size)
{
	struct pd_next *heap = order->heap.items;
	size_t count = order->heap.count, time_at = events->common_time_at;
	uint64_t due = order->due;

	PD_RESERVE(stretch->pieces,
		   stretch->pieces.count + 2 +
			   (size + (size_t)2 * PD_LONGEST_RUN) / (time_at + sizeof(due)));
	struct taking taking = { stretch->pieces.items + stretch->pieces.count, stretch->size,
				 time_at, stretch->last_time };

	for (bool is_usual = time_at; is_usual && count && taking.size < size &&
				      heap->time <= due && starts_with_stable_sample(heap->run);) {
		struct pd_ordered_run *run = heap->run;
		size_t second =
			count > 2 && pd_is_before(heap[2].time, heap[2].run, &heap[1]) ? 2 : 1;
		uint64_t lead = count > 1 ? PD_MIN(due, heap[second].time - 1) : due;

		if (run->last_time <= lead && run->other_time == PD_NO_TIME) {
			*taking.out++ = (struct pd_raw_samples){ run->at, run->end - run->at, false,
								 pd_run_offset(run) };
			taking.size += run->end - run->at;
			taking.last_time = run->last_time;
			pd_order_end_run(order);
			count--;
		} else {
			is_usual = count > 1 ? take_turns(&taking, heap, count, second, due)
					     : take_lead(&taking, heap, due);
		}
	}
	stretch->pieces.count = taking.out - stretch->pieces.items;
	stretch->size = taking.size;
	stretch->last_time = PD_MAX(stretch->last_time, taking.last_time);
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
