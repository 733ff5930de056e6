#include "profile/row_counter.h"

#include "model/extras.h"

/* A sample whose own row has been found. */
struct counted {
	const struct pd_record *record;
	pd_name event;
	uint32_t own;
	struct pd_tally tally;
};

struct pd_row_counter *pd_row_counter_new(struct pd_profile *profile)
{
	struct pd_row_counter *counter = PD_NEW(pd_row_counter);

	counter->profile = profile;
	counter->rows = (struct pd_batcher){ .runs = &profile->rows, .sums = &profile->self };
	counter->traces =
		(struct pd_batcher){ .runs = &profile->traces, .sums = &profile->trace_tallies };
	counter->is_plain = true;
	PD_EACH (key, profile->keys->list)
		counter->is_plain &= pd_field_is(&key->field, "comm") ||
				     (key->field.builtin->traits & PD_OF_FRAME_NAMES &&
				      !key->field.looks_in_input);
	counter->can_recall_callers = !(profile->keys->traits & PD_OF_FRAME_ADDRESS);
	counter->needs_frame_lines = profile->keys->traits & PD_OF_FRAME_SOURCE;
	counter->batches_rows =
		!counter->is_plain && !profile->with_children && !profile->with_traces;
	counter->counts_self_only =
		counter->is_plain && !profile->with_children && !profile->with_traces;
	counter->batches_rows &= !profile->with_plain_periods;
	counter->counts_self_only &= !profile->with_plain_periods;
	if (profile->with_spreads)
		counter->batches_rows = counter->counts_self_only = false;
	counter->spreads_self_only = profile->with_spreads && !profile->with_children &&
				     !profile->with_traces && !profile->with_plain_periods;
	const struct pd_key *first = profile->keys->list.items;

	if (profile->keys->list.count == 1 && first->kind == PD_KEY_FIELD &&
	    first->field.looks_in_input && !profile->with_children && !counter->batches_rows)
		counter->lone_field = pd_name_text(profile->keys->names, first->field.name);
	counter->comm_mask = pd_key_named(profile->keys, "comm") ? UINT32_MAX : 0;
	return counter;
}

void pd_row_counter_free(struct pd_row_counter *counter)
{
	free(counter->row.names.items);
	free(counter->frame_rows.items);
	pd_batcher_release(&counter->rows);
	pd_batcher_release(&counter->traces);
	pd_keyset_release(&counter->contexts);
	free(counter);
}

static uint32_t find_own_row(struct pd_row_counter *counter, const struct pd_record *record,
			     pd_name event)
{
	counter->row.names.count = 0;
	pd_row_of_sample(counter->profile->keys, event, record, &counter->row);
	const pd_name *row = counter->row.names.items;

	if (counter->is_plain || counter->profile->with_children || counter->row.names.count != 2)
		return pd_profile_add_row(counter->profile, &counter->row);
	/* The memos have no other use here, and a row with one key fits in one. */
	struct pd_row_place place = { .event = row[0], .symbol = row[1] };
	uint32_t known = pd_row_memo_find(&counter->memo, place);

	return PD_LIKELY(known != PD_NO_ROW)
		       ? known
		       : pd_row_memo_keep(&counter->memo, place,
					  pd_profile_add_row(counter->profile, &counter->row));
}

static inline uint32_t row_of_lone_field(struct pd_row_counter *counter,
					 const struct pd_record *record, pd_name event)
{
	struct pd_field *field = &counter->profile->keys->list.items->field;
	struct pd_extra extra;

	if (record->sample.is_total ||
	    !pd_find_extra(record->sample.extras, counter->lone_field, &extra) ||
	    !pd_value_memo_takes(extra))
		return find_own_row(counter, record, event);
	struct pd_value_row *slot = pd_value_memo_slot(&counter->value_memo, event, extra);

	if (PD_UNLIKELY(slot->row == PD_NO_ROW)) {
		slot->row = find_own_row(counter, record, event);
		slot->type = field->type;
	}
	field->type = slot->type;
	return slot->row;
}

static inline uint32_t own_row(struct pd_row_counter *counter, const struct pd_record *record,
			       pd_name event)
{
	if (!counter->is_plain)
		return counter->lone_field.length ? row_of_lone_field(counter, record, event)
						  : find_own_row(counter, record, event);
	struct pd_row_place place = pd_own_place(counter, &record->sample, event);
	uint32_t known = pd_row_memo_find(&counter->memo, place);

	return PD_LIKELY(known != PD_NO_ROW)
		       ? known
		       : pd_row_memo_keep(&counter->memo, place,
					  find_own_row(counter, record, event));
}

/* Leaves the frame's row in `counter->row`. */
static void spell_frame(struct pd_row_counter *counter, const struct counted *counted,
			const struct pd_frame *frame)
{
	struct pd_run row = pd_run_at(&counter->profile->rows, counted->own);

	memcpy(counter->row.names.items, row.names, row.count * sizeof(pd_name));
	pd_row_of_frame(counter->profile->keys, counted->record, frame, &counter->row);
}

static uint32_t find_frame_row(struct pd_row_counter *counter, const struct counted *counted,
			       const struct pd_frame *frame)
{
	const struct pd_sample *sample = &counted->record->sample;

	/* A bare name that is the sample's own must not get a second row, with no file. */
	if (!pd_stack_has_paths(&sample->stack) && frame->symbol == sample->symbol)
		return counted->own;
	spell_frame(counter, counted, frame);
	return pd_profile_add_row(counter->profile, &counter->row);
}

static pd_name context_of(struct pd_row_counter *counter, const struct counted *counted)
{
	if (counter->is_plain)
		return counted->record->sample.comm & counter->comm_mask;
	spell_frame(counter, counted, NULL);
	return pd_keyset_add(&counter->contexts, counter->row.names.items,
			     counter->row.names.count * sizeof(pd_name));
}

/* `sample` is an ordinal. */
static inline void add_child(struct pd_children *children, struct pd_tally tally, uint64_t sample)
{
	/* A mask, since no CPU can predict recursion. */
	uint64_t is_new = -(uint64_t)(children->last_sample != sample);

	pd_tally_add(&children->tally,
		     (struct pd_tally){ tally.samples & is_new, tally.period & is_new });
	children->last_sample = sample;
}

/*
 * A memo look-up for each frame costs less than one of the whole stack, and keeps memory in step
 * with the rows, where the distinct stacks of a long recording never stop growing.
 */
static void count_children(struct pd_row_counter *counter, const struct counted *counted,
			   uint32_t *rows)
{
	struct pd_profile *profile = counter->profile;
	const struct pd_sample *sample = &counted->record->sample;
	struct pd_tally tally = counted->tally;
	uint64_t ordinal = ++counter->samples;
	const struct pd_frame *frames = sample->stack.frames;
	size_t depth = pd_stack_has_names(&sample->stack) ? sample->stack.depth : 0;
	struct pd_row_place place = { counted->event, context_of(counter, counted), 0, 0 };
	bool can_recall = counter->can_recall_callers && (pd_stack_has_paths(&sample->stack) ||
							  (counter->is_plain && !sample->path));
	bool by_lines = counter->needs_frame_lines;

	add_child(&profile->children.items[counted->own], tally, ordinal);
	for (size_t i = 0; i < depth; i++) {
		place.path = frames[i].path;
		place.symbol = frames[i].symbol;
		/* The context then tells the event. No line is 1, as 0 is a free slot. */
		if (by_lines)
			place.event = frames[i].srcline + 1;
		uint32_t row = can_recall ? pd_row_memo_find(&counter->memo, place) : PD_NO_ROW;

		if (PD_UNLIKELY(row == PD_NO_ROW)) {
			row = find_frame_row(counter, counted, &frames[i]);
			if (can_recall)
				pd_row_memo_keep(&counter->memo, place, row);
		}
		add_child(&profile->children.items[row], tally, ordinal);
		if (rows)
			rows[i] = row;
	}
}

void pd_put_trace_of(const struct pd_profile *profile, const struct pd_sample *sample, uint32_t own,
		     const uint32_t *frame_rows, struct pd_run_buffer *traces)
{
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	const uint32_t *rows = shown.items == &spare ? &own : frame_rows;
	bool has_rows = profile->with_children, has_symbols = !has_rows || profile->trace_step == 2;
	ptrdiff_t step = profile->traces_start_at_leaf ? -1 : 1;

	PD_RESERVE(traces->names, traces->names.count + 1 + 2 * shown.count);
	pd_name *out = traces->names.items + traces->names.count;

	if (!has_rows)
		*out++ = own;
	for (size_t i = step < 0 ? shown.count - 1 : 0; i < shown.count; i += step) {
		if (has_rows)
			*out++ = rows[i];
		if (has_symbols)
			*out++ = shown.items[i].symbol;
	}
	traces->names.count = out - traces->names.items;
}

static void count_with_trace(struct pd_row_counter *counter, const struct counted *counted)
{
	const struct pd_profile *profile = counter->profile;
	const struct pd_sample *sample = &counted->record->sample;

	PD_RESERVE(counter->frame_rows, sample->stack.depth);
	if (profile->with_children)
		count_children(counter, counted, counter->frame_rows.items);
	pd_put_trace_of(profile, sample, counted->own, counter->frame_rows.items,
			&counter->traces.filling.runs);
	pd_batcher_add(&counter->traces, counted->tally, profile->crew);
}

/* Whether the samples that one record stands for are known to have one value. */
static bool are_alike(const struct pd_profile *profile, const struct counted *counted)
{
	const struct pd_event_total *event = pd_profile_event(profile, counted->event);
	struct pd_extra each;
	uint64_t period;

	if (counted->tally.samples <= 1 || !counted->tally.period)
		return true;
	if (event->weight)
		return event->is_weighed_here && !profile->weight->is_latency;
	return pd_find_extra(counted->record->sample.extras, PD_TEXT("sample_period"), &each) &&
	       pd_parse_decimal(each.value, &period) &&
	       period == counted->tally.period / counted->tally.samples;
}

static void count_spread(struct pd_row_counter *counter, struct counted counted)
{
	struct pd_profile *profile = counter->profile;
	const struct pd_stack *stack = &counted.record->sample.stack;

	pd_spreads_take(&profile->spreads, counted.tally.period / (counted.tally.samples ?: 1),
			counted.tally.samples, !are_alike(profile, &counted));
	pd_spreads_add(&profile->spreads, counted.own);
	if (!profile->with_children || !pd_stack_has_names(stack))
		return;
	counted.tally = (struct pd_tally){ 0 }; /* only to learn the callers' rows */
	PD_RESERVE(counter->frame_rows, stack->depth);
	count_children(counter, &counted, counter->frame_rows.items);
	for (size_t i = 0; i < stack->depth; i++)
		pd_spreads_add(&profile->spreads, counter->frame_rows.items[i]);
}

static __attribute__((noinline)) void count_by_any_keys(struct pd_row_counter *counter,
							const struct pd_record *record,
							pd_name event, struct pd_tally tally)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_profile *profile = counter->profile;

	if (counter->batches_rows) {
		pd_row_of_sample(profile->keys, event, record, &counter->rows.filling.runs);
		pd_batcher_add(&counter->rows, tally, profile->crew);
		return;
	}
	struct counted counted = { record, event, own_row(counter, record, event), tally };

	pd_tally_add(&profile->self.items[counted.own], tally);
	if (profile->with_spreads)
		count_spread(counter, counted);
	if (profile->with_plain_periods)
		profile->plain_periods.items[counted.own] += sample->period;
	if (pd_has_trace(profile, sample))
		count_with_trace(counter, &counted);
	else if (profile->with_children)
		count_children(counter, &counted, NULL);
}

/* The loops are short, so that their cache misses overlap. */
void pd_row_counter_catch_up(struct pd_row_counter *counter)
{
	const struct pd_waiting_sample *waiting = counter->waiting;
	uint32_t rows[PD_COUNT(counter->waiting)];
	size_t count = counter->waiting_count;

	for (size_t i = 0; i < count; i++) {
		rows[i] = pd_row_memo_find(&counter->memo, waiting[i].place);
		if (rows[i] != PD_NO_ROW)
			__builtin_prefetch(&counter->profile->self.items[rows[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		if (PD_UNLIKELY(rows[i] == PD_NO_ROW)) {
			struct pd_row_place place = waiting[i].place;
			struct pd_record record = pd_record_of(PD_SAMPLE);

			record.sample = (struct pd_sample){ .event = place.event,
							    .comm = place.context,
							    .path = place.path,
							    .symbol = place.symbol };
			rows[i] = own_row(counter, &record, place.event);
		}
		pd_tally_add(&counter->profile->self.items[rows[i]], waiting[i].tally);
	}
	counter->waiting_count = 0;
}

/* The usual sample of a report with --stats. */
static __attribute__((noinline)) void count_one_value(struct pd_row_counter *counter,
						      const struct pd_record *record, pd_name event,
						      uint64_t value)
{
	struct pd_profile *profile = counter->profile;
	uint32_t row = own_row(counter, record, event);

	pd_tally_add(&profile->self.items[row], (struct pd_tally){ 1, value });
	pd_spreads_take(&profile->spreads, value, 1, false);
	pd_spreads_add(&profile->spreads, row);
}

void pd_count_sample(struct pd_row_counter *counter, const struct pd_record *record, pd_name event,
		     struct pd_tally tally)
{
	if (counter->spreads_self_only && tally.samples == 1)
		return count_one_value(counter, record, event, tally.period);
	if (!counter->counts_self_only)
		return count_by_any_keys(counter, record, event, tally);
	struct pd_row_place place = pd_own_place(counter, &record->sample, event);

	__builtin_prefetch(&counter->memo.slots[pd_row_memo_index(&counter->memo, place)]);
	counter->waiting[counter->waiting_count++] = (struct pd_waiting_sample){ place, tally };
	if (counter->waiting_count == PD_COUNT(counter->waiting))
		pd_row_counter_catch_up(counter);
}

/* Its place is not likely to come again, so the memo is left alone. */
void pd_count_sum(struct pd_row_counter *counter, const struct pd_record *record, pd_name event,
		  struct pd_tally tally)
{
	uint32_t row = find_own_row(counter, record, event);

	pd_tally_add(&counter->profile->self.items[row], tally);
}

void pd_row_counter_finish(struct pd_row_counter *counter)
{
	pd_row_counter_catch_up(counter);
	pd_batcher_finish(&counter->rows);
	pd_batcher_finish(&counter->traces);
}
