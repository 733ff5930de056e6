/* A profile's lane: counts the samples whose rows need no name or row that is new. */
#include "profile/row_counter.h"

#include "base/cursor.h"

/* With these bounds no sum can overflow within a stretch. Other samples are declined. */
#define LARGEST_PERIOD (UINT64_C(1) << 40)
#define LARGEST_SUM (UINT64_C(1) << 62)

struct lane_event {
	bool is_counted, is_ignored; /* neither: its samples are declined */
	struct pd_tally tally;
};

/* Smaller than the profile's own. It is added to that before its numbers can overflow. */
struct lane_children {
	uint64_t period;
	uint32_t samples;
	uint32_t last_sample; /* keeps recursion from counting twice */
};

struct counting_lane {
	struct pd_lane lane;
	struct pd_profile *profile;
	const struct pd_row_counter *counter;
	struct pd_keys keys; /* a frozen copy */
	PD_VEC(struct lane_event) events;
	pd_name usual_event; /* the last that was counted */
	struct pd_tally *usual_tally;
	bool saw_call_chain, saw_caller;

	/* By row. They are added to the profile's only at the end. */
	struct pd_tallies self;
	PD_VEC(struct lane_children) children;
	uint32_t samples;
	PD_VEC(uint32_t) frame_rows;

	/* For the batcher: each run of names follows its period and its length. */
	struct pd_run_buffer runs;
};

enum {
	RUN_HEAD = 3,
	MOST_EVENTS = 256,      /* as each stretch goes through them all */
	MOST_SAMPLES = 1 << 30, /* in `children` at the start of a stretch */
};

static void pass_on_children(struct counting_lane *lane)
{
	for (size_t row = 0; row + 1 < lane->children.count; row++)
		pd_tally_add(&lane->profile->children.items[row].tally,
			     (struct pd_tally){ lane->children.items[row].samples,
						lane->children.items[row].period });
	lane->children.count = lane->samples = 0;
}

static void start(struct pd_lane *base)
{
	struct counting_lane *lane = (struct counting_lane *)base;
	const struct pd_profile *profile = lane->profile;

	pd_row_counter_catch_up(profile->counter);
	lane->usual_event = PD_NONE;
	lane->events.count = 0;
	PD_EACH (event, profile->events) {
		if (lane->events.count == MOST_EVENTS)
			break;
		bool is_settled = event->last_input == profile->starts;
		bool has_room = (event->counted.period | event->counted.samples |
				 event->dropped.period | event->dropped.samples) < LARGEST_SUM;

		PD_PUSH(lane->events,
			(struct lane_event){ .is_counted =
						     has_room && pd_needs_no_checks(profile, event),
					     .is_ignored = is_settled && !event->is_chosen });
	}
	if (lane->counter->batches_rows) {
		pd_keys_freeze(&lane->keys, profile->keys);
		return;
	}
	PD_SLOT(lane->self, profile->self.count);
	if (lane->samples > MOST_SAMPLES)
		pass_on_children(lane);
	if (profile->with_children)
		PD_SLOT(lane->children, profile->self.count);
}

/* Returns where its names start. */
static inline size_t begin_run(struct counting_lane *lane)
{
	return lane->runs.names.count = lane->lane.made / sizeof(pd_name) + RUN_HEAD;
}

static inline void end_run(struct counting_lane *lane, size_t start, uint64_t period)
{
	pd_name *head = lane->runs.names.items + start - RUN_HEAD;

	memcpy(head, &period, sizeof(period));
	head[RUN_HEAD - 1] = lane->runs.names.count - start;
	lane->lane.made = lane->runs.names.count * sizeof(pd_name);
}

static inline bool count_as_run(struct counting_lane *lane, const struct pd_record *record,
				pd_name event)
{
	size_t start = begin_run(lane);

	lane->keys.is_stumped = false;
	pd_row_of_sample(&lane->keys, event, record, &lane->runs);
	if (PD_LIKELY(!lane->keys.is_stumped))
		end_run(lane, start, record->sample.period);
	return !lane->keys.is_stumped;
}

static inline void add_child(struct lane_children *children, uint64_t period, uint32_t sample)
{
	/* No branch, since no CPU can predict recursion. */
	uint64_t is_new = -(uint64_t)(children->last_sample < sample);

	children->period += period & is_new;
	children->samples -= is_new;
	children->last_sample = sample;
}

/* Counts frames for as long as their places are in their own slots. Returns the first left. */
static __attribute__((noinline)) size_t count_frames_quickly(struct counting_lane *lane,
							     struct pd_row_place place,
							     const struct pd_sample *sample,
							     size_t first)
{
	const struct pd_row_memo *memo = &lane->counter->memo;
	const struct pd_frame *frame = sample->stack.frames + first,
			      *end = sample->stack.frames + sample->stack.depth;
	struct lane_children *children = lane->children.items;
	/* Names that lie side by side are compared in pairs. */
	uint64_t sample_keys = PD_LOAD(uint64_t, &place.event), period = sample->period;
	uint32_t *row = lane->frame_rows.items + first, ordinal = lane->samples;

	for (; frame < end; frame++) {
		place.symbol = frame->symbol;
		place.path = frame->path;
		const struct pd_row_slot *slot = &memo->slots[pd_row_memo_index(memo, place)];

		if (PD_UNLIKELY(PD_LOAD(uint64_t, &slot->place.symbol) !=
					PD_LOAD(uint64_t, &frame->symbol) ||
				PD_LOAD(uint64_t, &slot->place.event) != sample_keys))
			break;
		*row = slot->row;
		add_child(&children[*row++], period, ordinal);
	}
	return row - lane->frame_rows.items;
}

static void take_back_frames(struct counting_lane *lane, size_t count, uint64_t period)
{
	for (size_t i = 0; i < count; i++) {
		struct lane_children *children = &lane->children.items[lane->frame_rows.items[i]];

		if (children->last_sample)
			*children = (struct lane_children){ children->period - period,
							    children->samples - 1, 0 };
	}
}

/* Leaves the frames' rows in `frame_rows`. */
static inline bool count_children(struct counting_lane *lane, const struct pd_sample *sample,
				  struct pd_row_place place, uint32_t own)
{
	size_t depth = pd_stack_has_names(&sample->stack) ? sample->stack.depth : 0;

	lane->samples++;
	PD_RESERVE(lane->frame_rows, depth);
	for (size_t i = 0; i < depth && (i = count_frames_quickly(lane, place, sample, i)) < depth;
	     i++) {
		place.path = sample->stack.frames[i].path;
		place.symbol = sample->stack.frames[i].symbol;
		uint32_t row = pd_row_memo_find_displaced(&lane->counter->memo, place);

		if (row == PD_NO_ROW) {
			take_back_frames(lane, i, sample->period);
			return false;
		}
		add_child(&lane->children.items[lane->frame_rows.items[i] = row], sample->period,
			  lane->samples);
	}
	add_child(&lane->children.items[own], sample->period, lane->samples);
	return true;
}

/*
 * The numbers are the frames' rows, plus one, if the profile has children. Else they are symbols.
 * Writes the rows or symbols from `out` on, `step` apart, unless that is 0.
 */
PD_INLINE void count_numbers(struct counting_lane *lane, const struct pd_record *record,
			     pd_name *out, ptrdiff_t step)
{
	const uint32_t *number = record->numbers->items, *end = number + record->numbers->count;
	struct lane_children *children = lane->children.items;
	uint64_t period = record->sample.period;

	if (!lane->profile->with_children) {
		for (; step && number < end; out += step)
			*out = *number++;
		return;
	}
	for (uint32_t ordinal = ++lane->samples; number < end; number++) {
		uint32_t row = *number - 1;

		add_child(&children[row], period, ordinal);
		if (step) {
			*out = row;
			out += step;
		}
	}
}

static inline void count_numbered(struct counting_lane *lane, const struct pd_record *record,
				  uint32_t own)
{
	const struct pd_profile *profile = lane->profile;
	size_t count = record->numbers->count;

	if (!profile->with_traces)
		return count_numbers(lane, record, NULL, 0);
	size_t start = begin_run(lane);

	PD_RESERVE(lane->runs.names, start + 1 + count);
	if (!profile->with_children)
		lane->runs.names.items[lane->runs.names.count++] = own;
	pd_name *out = lane->runs.names.items + lane->runs.names.count;

	if (profile->traces_start_at_leaf)
		count_numbers(lane, record, out + count - 1, -1);
	else
		count_numbers(lane, record, out, 1);
	lane->runs.names.count += count;
	end_run(lane, start, record->sample.period);
}

static inline bool count_in_row(struct counting_lane *lane, const struct pd_record *record,
				pd_name event)
{
	const struct pd_profile *profile = lane->profile;
	const struct pd_sample *sample = &record->sample;
	struct pd_row_place place = pd_own_place(lane->counter, sample, event);
	uint32_t own = profile->with_children && record->numbers
			       ? record->numbers->items[record->numbers->count - 1] - 1
			       : pd_row_memo_find(&lane->counter->memo, place);

	if (PD_UNLIKELY(own == PD_NO_ROW) || (profile->with_children && !record->numbers &&
					      !count_children(lane, sample, place, own)))
		return false;
	pd_tally_add(&lane->self.items[own], pd_tally_of(sample));
	if (record->numbers) {
		count_numbered(lane, record, own);
	} else if (pd_has_trace(profile, sample)) {
		size_t start = begin_run(lane);

		pd_put_trace_of(profile, sample, own, lane->frame_rows.items, &lane->runs);
		end_run(lane, start, sample->period);
	}
	return true;
}

static __attribute__((noinline)) bool take_any(struct pd_lane *base, struct pd_record *record)
{
	struct counting_lane *lane = (struct counting_lane *)base;
	const struct pd_profile *profile = lane->profile;
	const struct pd_sample *sample = &record->sample;
	uint32_t ordinal = pd_event_ordinal(profile, sample->event);

	if (PD_UNLIKELY(!ordinal || ordinal > lane->events.count ||
			sample->period > LARGEST_PERIOD))
		return false;
	struct lane_event *event = &lane->events.items[ordinal - 1];
	pd_name name = profile->events.items[ordinal - 1].name;

	if (PD_UNLIKELY(!event->is_counted))
		return event->is_ignored;
	if (PD_UNLIKELY(!(lane->counter->batches_rows ? count_as_run(lane, record, name)
						      : count_in_row(lane, record, name))))
		return false;
	pd_tally_add(&event->tally, pd_tally_of(sample));
	lane->usual_event = name == sample->event ? name : PD_NONE;
	lane->usual_tally = &event->tally;
	if (record->numbers || pd_stack_has_names(&sample->stack)) {
		lane->saw_call_chain = true;
		lane->saw_caller |=
			(record->numbers ? record->numbers->count : sample->stack.depth) > 1;
	}
	return true;
}

/* The default report's path. */
static bool take_self(struct pd_lane *base, struct pd_record *record)
{
	struct counting_lane *lane = (struct counting_lane *)base;
	const struct pd_sample *sample = &record->sample;
	const struct pd_row_slot *slot = pd_row_memo_slot_of(
		&lane->counter->memo, pd_own_place(lane->counter, sample, sample->event));
	struct pd_tally tally = { 1, sample->period };

	if (PD_UNLIKELY(!slot || sample->event != lane->usual_event ||
			tally.period > LARGEST_PERIOD || pd_stack_has_names(&sample->stack)))
		return take_any(base, record);
	pd_tally_add(&lane->self.items[slot->row], tally);
	pd_tally_add(lane->usual_tally, tally);
	return true;
}

static struct pd_frame_number number_frame(struct pd_lane *base, const struct pd_record *record,
					   const struct pd_frame *frame, bool is_caller)
{
	const struct counting_lane *lane = (struct counting_lane *)base;
	const struct pd_profile *profile = lane->profile;
	const struct pd_frame_numbering *numbering = &lane->keys.numbering;

	if (!profile->with_children)
		return numbering->number_frame(numbering->context, record, frame, is_caller);
	if (!pd_event_ordinal(profile, record->sample.event))
		return (struct pd_frame_number){ 0 };
	struct pd_row_place place =
		pd_own_place(lane->counter, &record->sample,
			     pd_profile_event(profile, record->sample.event)->name);

	place.symbol = frame->symbol;
	place.path = frame->path;
	/* PD_NO_ROW becomes 0. */
	return (struct pd_frame_number){ pd_row_memo_find(&lane->counter->memo, place) + 1,
					 .holds_for_area = true };
}

static void settle(struct pd_lane *base, uint64_t samples __attribute__((unused)))
{
	struct counting_lane *lane = (struct counting_lane *)base;
	struct pd_profile *profile = lane->profile;

	for (size_t i = 0; i < lane->events.count; i++)
		pd_tally_add(&profile->events.items[i].counted, lane->events.items[i].tally);
	profile->saw_call_chain |= lane->saw_call_chain;
	profile->saw_caller |= lane->saw_caller;
}

static bool hand_in(struct pd_lane *base, size_t from, size_t to)
{
	struct counting_lane *lane = (struct counting_lane *)base;
	struct pd_row_counter *counter = lane->profile->counter;
	struct pd_batcher *batcher = counter->batches_rows ? &counter->rows : &counter->traces;
	struct pd_run_buffer *runs = &batcher->filling.runs;
	const pd_name *head = lane->runs.names.items + from / sizeof(pd_name);

	for (size_t count; head < lane->runs.names.items + to / sizeof(pd_name);
	     head += RUN_HEAD + count) {
		count = head[RUN_HEAD - 1];
		PD_RESERVE(runs->names, runs->names.count + count);
		memcpy(runs->names.items + runs->names.count, head + RUN_HEAD,
		       count * sizeof(pd_name));
		runs->names.count += count;
		pd_batcher_add(batcher, (struct pd_tally){ 1, PD_LOAD(uint64_t, head) },
			       lane->profile->crew);
	}
	return true;
}

static void release(struct pd_lane *base)
{
	struct counting_lane *lane = (struct counting_lane *)base;
	struct pd_profile *profile = lane->profile;

	for (size_t row = 0; row + 1 < lane->self.count; row++)
		pd_tally_add(&profile->self.items[row], lane->self.items[row]);
	pass_on_children(lane);
	free(lane->keys.list.items);
	free(lane->events.items);
	free(lane->self.items);
	free(lane->children.items);
	free(lane->frame_rows.items);
	free(lane->runs.names.items);
}

bool pd_profile_has_lanes(const struct pd_profile *profile)
{
	if (profile->weight || profile->with_spreads || profile->with_plain_periods)
		return false;
	return profile->counter->batches_rows ? pd_keys_can_freeze(profile->keys)
					      : profile->counter->is_plain;
}

static enum pd_numbering numbering_of(const struct pd_profile *profile)
{
	if (profile->with_children)
		return profile->with_traces && profile->trace_step == 2
			       ? PD_NO_NUMBERS
			       : PD_NUMBERS_BY_EVENT_AND_COMM;
	return profile->keys->numbering.write ? PD_NUMBERS_BY_FRAME : PD_NUMBERS_ARE_SYMBOLS;
}

struct pd_lane *pd_counting_lane_new(struct pd_sink *sink)
{
	struct counting_lane *lane = PD_NEW_APART(counting_lane);

	lane->profile = (struct pd_profile *)sink;
	lane->counter = lane->profile->counter;
	lane->lane =
		(struct pd_lane){ .start = start,
				  .take = lane->counter->counts_self_only ? take_self : take_any,
				  .settle = settle,
				  .hand_in = hand_in,
				  .release = release,
				  .number_frame = number_frame,
				  .numbering = numbering_of(lane->profile),
				  .ignores_order = true };
	return &lane->lane;
}
