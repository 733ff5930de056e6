/*
 * A stretch is cut into portions, which the threads claim one by one. The first thread joins in
 * once it has gathered the next stretch. Afterwards it hands in what each portion made, in order,
 * and gives the declined samples back to the reader where they belong.
 */
#include "stream/lanes.h"

#include "base/file.h"
#include "format/perfdata/stretch.h"
#include "stream/inputs.h"

#include <stdatomic.h>

enum {
	MOST_WORKERS = 16, /* one thread gathers for all of them */
	PORTIONS = 64,
	/* Bytes of samples in a stretch. It starts small, while much is still to be learnt. */
	SHORTEST = 32 << 10,
	LONGEST = 2 << 20,
	/* Bytes that a sink's lanes make of a stretch, and of a portion whatever the input. */
	USUALLY_MADE = 2 << 20,
	MOST_MADE = 1 << 20,
	/* If a stretch's text fits in the pipe, its reader has work while the next is made. */
	MADE_FOR_PIPE = PD_PIPE_SIZE / 2,
	LONGEST_REST = 1 << 16,
	/* A stretch holds so few long samples that it may fail to pay by chance. */
	LONGEST_REST_AMONG_LONG = 2 * PD_SAMPLES_BEFORE_LANES,
};

struct declined {
	struct pd_raw_samples sample;
	uint64_t time;
	size_t made; /* by the sink's lane, until then; or, for sorting, its place */
};

struct worker {
	struct pd_lanes *all;
	struct pd_task task;
	struct pd_stretch_decoder decoder;
	struct pd_lane *first_lane, *sink_lane;
	PD_VEC(struct declined) declined;
	struct pd_tally taken;
};

struct portion {
	struct worker *worker;
	size_t made_before, made_after;
	size_t first_declined, declined_end;
};

struct pd_lanes {
	struct pd_stage *inputs, *last;
	struct pd_sink *sink;
	struct pd_crew *crew;
	PD_VEC(struct worker *) workers;
	size_t stretch_size;
	uint64_t rest;
	struct pd_stretch *current, *next;
	PD_VEC(struct declined) declined;   /* by all workers, to be sorted */
	size_t portion_size, portion_count; /* the first in pieces */
	struct portion portions[PORTIONS];
	_Atomic size_t claimed;
};

static struct worker *add_worker(struct pd_lanes *lanes)
{
	struct worker *worker = PD_NEW_APART(worker);

	worker->all = lanes;
	worker->first_lane = worker->sink_lane = lanes->sink->new_lane(lanes->sink);
	while (worker->sink_lane->later)
		worker->sink_lane = worker->sink_lane->later;
	for (struct pd_stage *stage = lanes->last; stage->earlier; stage = stage->earlier) {
		struct pd_lane *lane = stage->new_lane(stage);

		lane->later = worker->first_lane;
		worker->first_lane = lane;
	}
	PD_PUSH(lanes->workers, worker);
	return worker;
}

struct pd_lanes *pd_lanes_new(struct pd_stage *last, struct pd_sink *sink, struct pd_crew *crew)
{
	struct pd_stage *first = last;

	for (; first->earlier; first = first->earlier)
		if (!first->new_lane)
			return NULL;
	if (!sink->new_lane)
		return NULL;
	struct pd_lanes *lanes = PD_NEW(pd_lanes);

	*lanes = (struct pd_lanes){ .inputs = first,
				    .last = last,
				    .sink = sink,
				    .crew = crew,
				    .rest = PD_SAMPLES_BEFORE_LANES,
				    .current = PD_NEW_APART(pd_stretch),
				    .next = PD_NEW_APART(pd_stretch) };
	lanes->current->must_be_in_order = lanes->next->must_be_in_order =
		!add_worker(lanes)->sink_lane->ignores_order;
	lanes->current->follows_one_in_use = lanes->next->follows_one_in_use = true;
	return lanes;
}

void pd_lanes_free(struct pd_lanes *lanes)
{
	PD_EACH (each, lanes->workers) {
		struct worker *worker = *each;

		for (struct pd_lane *lane = worker->first_lane, *later; lane; lane = later) {
			later = lane->later;
			pd_lane_free(lane);
		}
		pd_stretch_decoder_release(&worker->decoder);
		free(worker->declined.items);
		free(worker);
	}
	free(lanes->workers.items);
	free(lanes->declined.items);
	pd_stretch_free(lanes->current);
	pd_stretch_free(lanes->next);
	free(lanes);
}

static __attribute__((noinline)) void decline(struct worker *worker, struct pd_raw_samples piece,
					      struct pd_text sample)
{
	PD_PUSH(worker->declined, (struct declined){ pd_sample_of_piece(piece, sample),
						     pd_time_of(&worker->decoder.events, sample),
						     worker->sink_lane->made });
}

/* For samples with a copied stack. It guesses that the next one is as long as this. */
PD_PREFETCHER prefetch_next_copy(const struct pd_stretch *stretch, size_t piece,
				 struct pd_text sample)
{
	const size_t head = 512; /* the registers, and the first frames */
	const struct pd_raw_samples *raw = &stretch->pieces.items[piece];
	const char *next = sample.bytes + sample.length;

	if (next == raw->bytes + raw->size && piece + 1 < stretch->pieces.count)
		next = raw[1].bytes;
	for (size_t at = 0; at < head; at += 64)
		__builtin_prefetch(next + at);
	__builtin_prefetch(next + sample.length - 2 * sizeof(uint64_t));
}

static void take_portion(struct worker *worker, size_t number)
{
	const struct pd_stretch *stretch = worker->all->current;
	struct pd_lane *lane = worker->first_lane, *sink = worker->sink_lane;
	size_t first = number * worker->all->portion_size, most_made = sink->made + MOST_MADE;
	size_t end = PD_MIN(first + worker->all->portion_size, stretch->pieces.count);
	struct portion portion = { worker, sink->made, .first_declined = worker->declined.count };

	for (size_t i = first; i < end; i++) {
		struct pd_text rest = pd_raw_samples_bytes(stretch->pieces.items[i]), sample;

		for (; rest.length; rest = pd_text_after(rest, sample.length)) {
			sample = pd_first_sample(rest);
			if (PD_UNLIKELY(sample.length > PD_LONG_RECORD))
				prefetch_next_copy(stretch, i, sample);
			else
				pd_prefetch_records(sample);
			struct pd_record *record = pd_stretch_decode(&worker->decoder, sample);

			if (PD_LIKELY(record && sink->made < most_made && lane->take(lane, record)))
				pd_tally_add(&worker->taken,
					     (struct pd_tally){ 1, record->sample.period });
			else
				decline(worker, stretch->pieces.items[i], sample);
		}
	}
	portion.made_after = sink->made;
	portion.declined_end = worker->declined.count;
	worker->all->portions[number] = portion;
}

static void take_portions(void *context)
{
	struct worker *worker = context;

	for (size_t number;
	     (number = atomic_fetch_add(&worker->all->claimed, 1)) < worker->all->portion_count;)
		take_portion(worker, number);
}

static void start_worker(struct worker *worker, const struct pd_stage *reader)
{
	worker->declined.count = 0;
	worker->taken = (struct pd_tally){ 0 };
	pd_stretch_decoder_start(&worker->decoder, reader, pd_inputs_current(worker->all->inputs));
	for (struct pd_lane *lane = worker->first_lane; lane; lane = lane->later) {
		lane->made = 0;
		if (lane->start)
			lane->start(lane);
	}
}

static void settle_worker(struct worker *worker)
{
	pd_inputs_count(worker->all->inputs, worker->taken);
	for (struct pd_lane *lane = worker->first_lane; lane; lane = lane->later)
		if (lane->settle)
			lane->settle(lane, worker->taken.samples);
}

static bool give_back(struct pd_lanes *lanes, struct pd_stage *reader, struct pd_raw_samples sample)
{
	pd_stretch_give_back(reader, sample);
	const struct pd_record *record = lanes->last->next(lanes->last);

	return record && lanes->sink->put(lanes->sink, record);
}

static bool hand_in(struct pd_lane *lane, size_t from, size_t to)
{
	return from == to || lane->hand_in(lane, from, to);
}

static bool finish_portion(struct pd_lanes *lanes, struct pd_stage *reader,
			   const struct portion *portion)
{
	struct pd_lane *lane = portion->worker->sink_lane;
	size_t handed = portion->made_before;

	for (size_t i = portion->first_declined; i < portion->declined_end; i++) {
		struct declined declined = portion->worker->declined.items[i];

		if (lane->ignores_order) {
			declined.made = lanes->declined.count;
			PD_PUSH(lanes->declined, declined);
			continue;
		}
		if (!hand_in(lane, handed, declined.made) ||
		    !give_back(lanes, reader, declined.sample))
			return false;
		handed = declined.made;
	}
	return hand_in(lane, handed, portion->made_after);
}

static int compare_declined(const void *first, const void *second)
{
	const struct declined *a = first, *b = second;

	return a->time != b->time ? PD_ORDER(a->time, b->time) : PD_ORDER(a->made, b->made);
}

static bool finish_portions(struct pd_lanes *lanes, struct pd_stage *reader)
{
	lanes->declined.count = 0;
	for (size_t i = 0; i < lanes->portion_count; i++)
		if (!finish_portion(lanes, reader, &lanes->portions[i]))
			return false;
	PD_SORT(lanes->declined, compare_declined);
	PD_EACH (declined, lanes->declined)
		if (!give_back(lanes, reader, declined->sample))
			return false;
	return true;
}

/* Returns how many are to work on the current stretch. */
static size_t start_workers(struct pd_lanes *lanes, const struct pd_stage *reader)
{
	size_t pieces = lanes->current->pieces.count;
	size_t count = PD_MIN(pd_crew_size(lanes->crew), (unsigned)MOST_WORKERS);

	lanes->portion_size = pd_count_parts(pieces, PORTIONS);
	lanes->portion_count = pd_count_parts(pieces, lanes->portion_size);
	lanes->claimed = 0;
	/* Waking a thread costs as much as a short stretch. */
	count = PD_MIN(count, 1 + 2 * lanes->current->size / SHORTEST);
	for (size_t i = 0; i < count; i++)
		start_worker(i < lanes->workers.count ? lanes->workers.items[i] : add_worker(lanes),
			     reader);
	return count;
}

/* Sets the size of the stretch after next, and the rest to take if this one did not pay. */
static void adapt(struct pd_lanes *lanes, size_t taken, size_t declined, size_t made)
{
	bool has_paid = taken > declined;
	bool are_long = lanes->current->size > (taken + declined) * PD_LONG_RECORD;
	uint64_t longest_rest = are_long ? LONGEST_REST_AMONG_LONG : LONGEST_REST;
	size_t wanted =
		lanes->workers.items[0]->sink_lane->feeds_pipe ? MADE_FOR_PIPE : USUALLY_MADE;

	lanes->rest = has_paid ? PD_SAMPLES_BEFORE_LANES : PD_MIN(2 * lanes->rest, longest_rest);
	if (!has_paid || made > wanted)
		lanes->stretch_size = PD_MAX(lanes->current->size / 2, (size_t)SHORTEST);
	else if (2 * made < wanted && 3 * lanes->current->size > lanes->stretch_size)
		lanes->stretch_size = PD_MIN(2 * lanes->stretch_size, (size_t)LONGEST);
}

static bool move_stretch(struct pd_lanes *lanes, struct pd_stage *reader)
{
	size_t count = start_workers(lanes, reader), taken = 0, declined = 0, made = 0;
	struct worker **workers = lanes->workers.items;

	for (size_t i = 1; i < count; i++)
		pd_task_start(&workers[i]->task, lanes->crew, PD_NEEDED_NOW, take_portions,
			      workers[i]);
	if (lanes->rest == PD_SAMPLES_BEFORE_LANES)
		pd_stretch_gather(reader, lanes->next, lanes->stretch_size);
	take_portions(workers[0]);
	for (size_t i = 1; i < count; i++)
		pd_task_await(&workers[i]->task);
	for (size_t i = 0; i < count; i++) {
		settle_worker(workers[i]);
		taken += workers[i]->taken.samples;
		declined += workers[i]->declined.count;
		made += workers[i]->sink_lane->made;
	}
	adapt(lanes, taken, declined, made);
	return finish_portions(lanes, reader);
}

bool pd_lanes_run(struct pd_lanes *lanes, uint64_t *rest)
{
	struct pd_stage *reader = pd_inputs_bare_reader(lanes->inputs);

	lanes->stretch_size = PD_MAX(lanes->stretch_size / 4, (size_t)SHORTEST);
	if (reader)
		pd_stretch_gather(reader, lanes->current, lanes->stretch_size);
	while (lanes->current->pieces.count) {
		struct pd_stretch *spent = lanes->current;

		if (!move_stretch(lanes, reader))
			return false;
		spent->pieces.count = 0;
		lanes->current = lanes->next;
		lanes->next = spent;
	}
	*rest = lanes->rest;
	return true;
}
