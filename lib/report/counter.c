#include "report/counter.h"

#include "report/values.h"

enum {
	MEMO_SLOTS = 1 << 15,
	BATCH = 32,
};

/* With most keys, a row follows from these. `context` stands for the keys of the whole sample. */
struct place {
	pd_name event, context, path, symbol;
};

/* Stacks are too many for the cache, so they are looked up a batch at a time. */
struct batch {
	struct pd_run_buffer runs[BATCH];
	struct pd_tally tallies[BATCH];
	size_t count;
};

struct pd_counter {
	struct pd_hist *hist;
	bool is_plain;           /* the context is the comm, or nothing */
	bool can_recall_callers; /* no key asks more of a frame than its path and symbol */
	bool batches_rows;
	pd_name comm_mask;
	uint64_t samples;
	struct pd_run_buffer row;
	struct batch rows, traces;
	struct pd_keyset contexts;
	struct memo {
		struct place place; /* no event: the slot is free */
		uint32_t row;
	} memos[MEMO_SLOTS];
};

struct pd_counter *pd_counter_new(struct pd_hist *hist)
{
	struct pd_counter *counter = PD_NEW(pd_counter);
	unsigned others = hist->keys->kinds & ~PD_KEYS_OF_NAMES;

	counter->hist = hist;
	counter->is_plain = !(others & ~(1U << PD_KEY_COMM));
	counter->can_recall_callers = !(others & (1 << PD_KEY_MODE | 1 << PD_KEY_IP));
	counter->batches_rows = !counter->is_plain && !hist->with_children && !hist->with_traces;
	counter->comm_mask = others & 1 << PD_KEY_COMM ? UINT32_MAX : 0;
	return counter;
}

void pd_counter_free(struct pd_counter *counter)
{
	free(counter->row.names.items);
	for (size_t i = 0; i < BATCH; i++) {
		free(counter->rows.runs[i].names.items);
		free(counter->traces.runs[i].names.items);
	}
	pd_keyset_release(&counter->contexts);
	free(counter);
}

static uint32_t add_run(struct pd_keyset *runs, const struct pd_run_buffer *run)
{
	return pd_keyset_add(runs, run->names.items, run->names.count * sizeof(pd_name));
}

uint32_t pd_hist_add_row(struct pd_hist *hist, const struct pd_run_buffer *row)
{
	uint32_t number = add_run(&hist->rows, row);

	PD_SLOT(hist->self, number);
	if (hist->with_children)
		PD_SLOT(hist->children, number);
	return number;
}

static void empty_batch(struct batch *batch, struct pd_keyset *runs, struct pd_tallies *sums)
{
	struct pd_text keys[BATCH];
	uint32_t numbers[BATCH];

	if (!batch->count)
		return;
	for (size_t i = 0; i < batch->count; i++)
		keys[i] = (struct pd_text){ (const char *)batch->runs[i].names.items,
					    batch->runs[i].names.count * sizeof(pd_name) };
	pd_keyset_add_many(runs, keys, batch->count, numbers);
	PD_SLOT(*sums, runs->keys.count - 1);
	for (size_t i = 0; i < batch->count; i++)
		pd_tally_add(&sums->items[numbers[i]], batch->tallies[i]);
	batch->count = 0;
}

/* The batch's next run has been filled in. */
static void add_to_batch(struct batch *batch, const struct pd_sample *sample,
			 struct pd_keyset *runs, struct pd_tallies *sums)
{
	batch->tallies[batch->count++] = pd_tally_of(sample);
	if (batch->count == BATCH)
		empty_batch(batch, runs, sums);
}

/* Names are dense, so the symbols of one file lie side by side and do not collide. */
static inline struct memo *memo_for(struct pd_counter *counter, struct place place)
{
	uint32_t base = (place.event * 0x85ebca6bU + place.context * 0xc2b2ae35U +
			 place.path * 0x9e3779b1U) >>
			16;

	return &counter->memos[(base + place.symbol) % MEMO_SLOTS];
}

static inline bool recalls(const struct memo *memo, struct place place)
{
	return !((memo->place.event ^ place.event) | (memo->place.context ^ place.context) |
		 (memo->place.path ^ place.path) | (memo->place.symbol ^ place.symbol));
}

static uint32_t find_own_row(struct pd_counter *counter, const struct pd_record *record)
{
	pd_row_of_sample(counter->hist->keys, record, &counter->row);
	return pd_hist_add_row(counter->hist, &counter->row);
}

static inline uint32_t own_row(struct pd_counter *counter, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	if (!counter->is_plain)
		return find_own_row(counter, record);
	struct place place = { sample->event, sample->comm & counter->comm_mask, sample->path,
			       sample->symbol };
	struct memo *memo = memo_for(counter, place);

	if (PD_UNLIKELY(!recalls(memo, place)))
		*memo = (struct memo){ place, find_own_row(counter, record) };
	return memo->row;
}

/* Leaves in `counter->row` the row of a frame of a sample that is in the row `own`. */
static void spell_frame(struct pd_counter *counter, uint32_t own, const struct pd_frame *frame,
			bool has_ip)
{
	struct pd_run row = pd_run_at(&counter->hist->rows, own);

	memcpy(counter->row.names.items, row.names, row.count * sizeof(pd_name));
	pd_row_of_frame(counter->hist->keys, frame, has_ip, &counter->row);
}

static uint32_t find_frame_row(struct pd_counter *counter, const struct pd_sample *sample,
			       uint32_t own, const struct pd_frame *frame)
{
	/* A bare name that is the sample's own must not get a second row, with no file. */
	if (sample->frames_lack_places && frame->symbol == sample->symbol)
		return own;
	spell_frame(counter, own, frame, !sample->frames_lack_places);
	return pd_hist_add_row(counter->hist, &counter->row);
}

static pd_name context_of(struct pd_counter *counter, const struct pd_sample *sample, uint32_t own)
{
	if (counter->is_plain)
		return sample->comm & counter->comm_mask;
	spell_frame(counter, own, NULL, false);
	return add_run(&counter->contexts, &counter->row);
}

static inline void add_child(struct pd_children *children, struct pd_tally tally, uint64_t sample)
{
	if (children->last_sample != sample)
		pd_tally_add(&children->tally, tally);
	children->last_sample = sample;
}

/*
 * A memo look-up for each frame costs less than one of the whole stack, and keeps memory in step
 * with the rows, where the distinct stacks of a long recording never stop growing.
 */
static void count_children(struct pd_counter *counter, const struct pd_sample *sample, uint32_t own,
			   uint32_t *rows)
{
	struct pd_hist *hist = counter->hist;
	struct pd_tally tally = pd_tally_of(sample);
	uint64_t ordinal = ++counter->samples;
	const struct pd_frame *frames = sample->frames;
	size_t depth = sample->frames_are_named ? sample->depth : 0;
	struct place place = { sample->event, context_of(counter, sample, own), 0, 0 };
	bool can_recall = counter->can_recall_callers && !sample->frames_lack_places;

	add_child(&hist->children.items[own], tally, ordinal);
	for (size_t i = 0; i < depth; i++) {
		place.path = frames[i].path;
		place.symbol = frames[i].symbol;
		struct memo *memo = memo_for(counter, place);
		uint32_t row = memo->row;

		if (PD_UNLIKELY(!can_recall || !recalls(memo, place))) {
			row = find_frame_row(counter, sample, own, &frames[i]);
			if (can_recall)
				*memo = (struct memo){ place, row };
		}
		add_child(&hist->children.items[row], tally, ordinal);
		if (rows)
			rows[i] = row;
	}
}

static void count_with_trace(struct pd_counter *counter, const struct pd_sample *sample,
			     uint32_t own)
{
	struct pd_hist *hist = counter->hist;
	struct pd_run_buffer *trace = &counter->traces.runs[counter->traces.count];

	PD_RESERVE(trace->names, 1 + 2 * sample->depth);
	trace->names.count = 1 + sample->depth * (hist->with_children ? 2 : 1);
	trace->names.items[0] = own;
	for (size_t i = 0; i < sample->depth; i++)
		trace->names.items[1 + i] = sample->frames[i].symbol;
	if (hist->with_children)
		count_children(counter, sample, own, trace->names.items + 1 + sample->depth);
	add_to_batch(&counter->traces, sample, &hist->traces, &hist->trace_tallies);
}

void pd_count_sample(struct pd_counter *counter, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_hist *hist = counter->hist;

	if (counter->batches_rows) {
		pd_row_of_sample(hist->keys, record, &counter->rows.runs[counter->rows.count]);
		add_to_batch(&counter->rows, sample, &hist->rows, &hist->self);
		return;
	}
	uint32_t own = own_row(counter, record);

	pd_tally_add(&hist->self.items[own], pd_tally_of(sample));
	if (hist->with_traces && sample->frames_are_named)
		count_with_trace(counter, sample, own);
	else if (hist->with_children)
		count_children(counter, sample, own, NULL);
}

void pd_counter_finish(struct pd_counter *counter)
{
	empty_batch(&counter->rows, &counter->hist->rows, &counter->hist->self);
	empty_batch(&counter->traces, &counter->hist->traces, &counter->hist->trace_tallies);
}
