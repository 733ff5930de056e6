#include "profile/row_counter.h"

#include "profile/batcher.h"
#include "profile/values.h"

enum {
	MEMO_SLOTS = 1 << 15
};

/* With most keys, a row follows from these. `context` stands for the keys of the whole sample. */
struct place {
	pd_name event, context, path, symbol;
};

struct pd_row_counter {
	struct pd_profile *profile;
	bool is_plain;           /* the context is the comm, or nothing */
	bool can_recall_callers; /* no key asks more of a frame than its path and symbol */
	bool batches_rows;
	pd_name comm_mask;
	uint64_t samples;
	struct pd_run_buffer row;
	struct pd_batcher rows, traces;
	struct pd_keyset contexts;
	struct memo {
		struct place place; /* no event: the slot is free */
		uint32_t row;
	} memos[MEMO_SLOTS];
};

struct pd_row_counter *pd_row_counter_new(struct pd_profile *profile)
{
	struct pd_row_counter *counter = PD_NEW(pd_row_counter);
	unsigned others = profile->keys->kinds & ~PD_KEYS_OF_NAMES;

	counter->profile = profile;
	counter->rows = (struct pd_batcher){ .runs = &profile->rows, .sums = &profile->self };
	counter->traces =
		(struct pd_batcher){ .runs = &profile->traces, .sums = &profile->trace_tallies };
	counter->is_plain = !(others & ~(1U << PD_KEY_COMM));
	counter->can_recall_callers = !(others & (1 << PD_KEY_MODE | 1 << PD_KEY_IP));
	counter->batches_rows =
		!counter->is_plain && !profile->with_children && !profile->with_traces;
	counter->comm_mask = others & 1 << PD_KEY_COMM ? UINT32_MAX : 0;
	return counter;
}

void pd_row_counter_free(struct pd_row_counter *counter)
{
	free(counter->row.names.items);
	pd_batcher_release(&counter->rows);
	pd_batcher_release(&counter->traces);
	pd_keyset_release(&counter->contexts);
	free(counter);
}

static uint32_t add_run(struct pd_keyset *runs, const struct pd_run_buffer *run)
{
	return pd_keyset_add(runs, run->names.items, run->names.count * sizeof(pd_name));
}

uint32_t pd_profile_add_row(struct pd_profile *profile, const struct pd_run_buffer *row)
{
	uint32_t number = add_run(&profile->rows, row);

	PD_SLOT(profile->self, number);
	if (profile->with_children)
		PD_SLOT(profile->children, number);
	return number;
}

/* Names are dense, so the symbols of one file lie side by side and do not collide. */
static inline struct memo *memo_for(struct pd_row_counter *counter, struct place place)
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

static uint32_t find_own_row(struct pd_row_counter *counter, const struct pd_record *record)
{
	counter->row.names.count = 0;
	pd_row_of_sample(counter->profile->keys, record, &counter->row);
	return pd_profile_add_row(counter->profile, &counter->row);
}

static inline uint32_t own_row(struct pd_row_counter *counter, const struct pd_record *record)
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
static void spell_frame(struct pd_row_counter *counter, uint32_t own, const struct pd_frame *frame,
			bool has_ip)
{
	struct pd_run row = pd_run_at(&counter->profile->rows, own);

	memcpy(counter->row.names.items, row.names, row.count * sizeof(pd_name));
	pd_row_of_frame(counter->profile->keys, frame, has_ip, &counter->row);
}

static uint32_t find_frame_row(struct pd_row_counter *counter, const struct pd_sample *sample,
			       uint32_t own, const struct pd_frame *frame)
{
	/* A bare name that is the sample's own must not get a second row, with no file. */
	if (!pd_stack_has_paths(&sample->stack) && frame->symbol == sample->symbol)
		return own;
	spell_frame(counter, own, frame, pd_stack_has_addresses(&sample->stack));
	return pd_profile_add_row(counter->profile, &counter->row);
}

static pd_name context_of(struct pd_row_counter *counter, const struct pd_sample *sample,
			  uint32_t own)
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
static void count_children(struct pd_row_counter *counter, const struct pd_sample *sample,
			   uint32_t own, uint32_t *rows)
{
	struct pd_profile *profile = counter->profile;
	struct pd_tally tally = pd_tally_of(sample);
	uint64_t ordinal = ++counter->samples;
	const struct pd_frame *frames = sample->stack.frames;
	size_t depth = pd_stack_has_names(&sample->stack) ? sample->stack.depth : 0;
	struct place place = { sample->event, context_of(counter, sample, own), 0, 0 };
	bool can_recall = counter->can_recall_callers && pd_stack_has_paths(&sample->stack);

	add_child(&profile->children.items[own], tally, ordinal);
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
		add_child(&profile->children.items[row], tally, ordinal);
		if (rows)
			rows[i] = row;
	}
}

static void count_with_trace(struct pd_row_counter *counter, const struct pd_sample *sample,
			     uint32_t own)
{
	struct pd_run_buffer *traces = &counter->traces.filling.runs;
	size_t length = 1 + sample->stack.depth * (counter->profile->with_children ? 2 : 1);

	PD_RESERVE(traces->names, traces->names.count + length);
	pd_name *trace = traces->names.items + traces->names.count;

	traces->names.count += length;
	trace[0] = own;
	for (size_t i = 0; i < sample->stack.depth; i++)
		trace[1 + i] = sample->stack.frames[i].symbol;
	if (counter->profile->with_children)
		count_children(counter, sample, own, trace + 1 + sample->stack.depth);
	pd_batcher_add(&counter->traces, pd_tally_of(sample));
}

/* With no call chain, a sample's stack is its own symbol. */
static void count_lone_frame(struct pd_row_counter *counter, const struct pd_sample *sample,
			     uint32_t own)
{
	struct pd_run_buffer *traces = &counter->traces.filling.runs;

	PD_PUSH(traces->names, own);
	PD_PUSH(traces->names, sample->symbol);
	if (counter->profile->with_children) {
		PD_PUSH(traces->names, own);
		count_children(counter, sample, own, NULL);
	}
	pd_batcher_add(&counter->traces, pd_tally_of(sample));
}

void pd_count_sample(struct pd_row_counter *counter, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_profile *profile = counter->profile;

	if (counter->batches_rows) {
		pd_row_of_sample(profile->keys, record, &counter->rows.filling.runs);
		pd_batcher_add(&counter->rows, pd_tally_of(sample));
		return;
	}
	uint32_t own = own_row(counter, record);

	pd_tally_add(&profile->self.items[own], pd_tally_of(sample));
	if (profile->with_traces && pd_stack_has_names(&sample->stack))
		count_with_trace(counter, sample, own);
	else if (profile->with_traces && sample->symbol)
		count_lone_frame(counter, sample, own);
	else if (profile->with_children)
		count_children(counter, sample, own, NULL);
}

void pd_row_counter_finish(struct pd_row_counter *counter)
{
	pd_batcher_finish(&counter->rows);
	pd_batcher_finish(&counter->traces);
}
