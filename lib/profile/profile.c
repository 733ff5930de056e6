#include "profile/profile.h"

#include "model/event.h"
#include "model/extras.h"
#include "profile/row_counter.h"

#include <inttypes.h>

enum {
	LONGEST_TITLE = 200
};

struct pd_text pd_profile_detail(const struct pd_profile *profile, pd_name event, const char *name)
{
	return pd_event_detail(
		pd_name_text(profile->keys->names, pd_profile_event(profile, event)->details),
		name);
}

struct pd_text pd_profile_unit(const struct pd_profile *profile, pd_name event)
{
	const struct pd_names *names = profile->keys->names;

	if (pd_profile_event(profile, event)->weight &&
	    strcmp(pd_profile_measure(profile, event), PD_LATENCY) != 0)
		return PD_TEXT("");
	return pd_event_unit(pd_name_text(names, event),
			     pd_name_text(names, pd_profile_event(profile, event)->details));
}

const char *pd_profile_measure(const struct pd_profile *profile, pd_name event)
{
	pd_name weight = pd_profile_event(profile, event)->weight;

	return weight ? pd_name_text(profile->keys->names, weight).bytes : "period";
}

uint32_t pd_profile_add_row(struct pd_profile *profile, const struct pd_run_buffer *row)
{
	uint32_t number =
		pd_keyset_add(&profile->rows, row->names.items, row->names.count * sizeof(pd_name));

	PD_SLOT(profile->self, number);
	if (profile->with_plain_periods)
		PD_SLOT(profile->plain_periods, number);
	if (profile->with_children)
		PD_SLOT(profile->children, number);
	return number;
}

/* False if it has no twin yet. */
static bool join_twin(struct pd_profile *profile, pd_name name)
{
	struct pd_names *names = profile->keys->names;
	pd_name shared = pd_intern(names, pd_event_without_pmu(pd_name_text(names, name)));
	uint32_t ordinal = shared ? pd_map_get(&profile->twins, shared) : 0;

	if (!ordinal) {
		pd_map_set(&profile->twins, shared, profile->events.count + 1);
		return false;
	}
	pd_name *title = &profile->events.items[ordinal - 1].title;
	struct pd_text first = pd_name_text(names, *title), second = pd_name_text(names, name);
	bool is_in_order = pd_text_compare(first, second) < 0;
	PD_AUTO_FREE char *both = pd_format("%s + %s", (is_in_order ? first : second).bytes,
					    (is_in_order ? second : first).bytes);

	if (first.length < LONGEST_TITLE)
		*title = pd_intern(names, pd_text_of(both));
	*PD_SLOT(profile->event_ordinals, name) = ordinal;
	return true;
}

static void add_event(struct pd_profile *profile, pd_name name)
{
	/* Records may be lost that are of no known event. */
	bool is_chosen =
		!profile->event_choice || !name || pd_choice_has_name(profile->event_choice, name);

	if (is_chosen && profile->joins_twins && join_twin(profile, name))
		return;
	PD_PUSH(profile->events,
		(struct pd_event_total){ .name = name, .title = name, .is_chosen = is_chosen });
	*PD_SLOT(profile->event_ordinals, name) = profile->events.count;
}

/* Borrowed until the next call. */
static inline struct pd_event_total *meet_event(struct pd_profile *profile, pd_name name)
{
	if (PD_UNLIKELY(!pd_event_ordinal(profile, name)))
		add_event(profile, name);
	return pd_profile_event(profile, name);
}

/* If an event's whole sum fits, so does that of any row. */
static inline bool has_room(const struct pd_event_total *event, struct pd_tally more)
{
	struct pd_tally all = event->counted;

	pd_tally_add(&all, event->dropped);
	return pd_tally_fits(all, more);
}

static void note_event(struct pd_profile *profile, const struct pd_record *record)
{
	struct pd_event_total *event = meet_event(profile, record->event.name);

	event->details = pd_intern(profile->keys->names, record->event.details);
	event->is_chosen |=
		profile->keeps_folded_events && pd_event_is_folded(record->event.details);
}

static void note_absent(struct pd_profile *profile, const struct pd_record *record)
{
	struct pd_event_total *event = meet_event(profile, record->absent.event);
	struct pd_tally tally = { record->absent.samples,
				  profile->weight ? 0 : record->absent.period };

	if (record->kind == PD_LOST)
		event->lost += PD_MIN(tally.samples, UINT64_MAX - event->lost);
	else if (has_room(event, tally))
		pd_tally_add(&event->dropped, tally);
	else
		profile->too_large++;
}

static bool note_record(struct pd_profile *profile, const struct pd_record *record)
{
	if (pd_names_were_swept(profile->keys->names, &profile->counter->sweeps))
		pd_row_counter_catch_up(profile->counter);
	profile->starts += record->kind == PD_START;
	profile->ends += record->kind == PD_END;
	if (record->kind == PD_EVENT)
		note_event(profile, record);
	else if (record->kind == PD_DROPPED || record->kind == PD_LOST)
		note_absent(profile, record);
	return true;
}

static bool is_same_field(const struct pd_names *names, pd_name a, pd_name b)
{
	return pd_text_equal(pd_without_tracepoint_prefix(pd_name_text(names, a)),
			     pd_without_tracepoint_prefix(pd_name_text(names, b)));
}

/* At the event's first sample in each input. Totals may hold the sums of a weight already. */
static void settle_weight(struct pd_profile *profile, struct pd_event_total *event,
			  const struct pd_record *record)
{
	struct pd_names *names = profile->keys->names;
	pd_name given =
		pd_intern(names, pd_event_detail(pd_name_text(names, pd_details_of_event(record)),
						 PD_EVENT_WEIGHT));
	pd_name weight = profile->weight ? profile->weight->name : given;

	if (event->has_rows && !is_same_field(names, weight, event->weight))
		pd_say(profile->keys->diag, PD_LOSS,
		       "%s: its periods of %s are weighted by a different field than in earlier "
		       "inputs, but were added anyway; give each input the same --weight",
		       record->input->name, pd_name_field(names, event->name).bytes);
	event->weight = weight;
	event->is_weighed_here = !is_same_field(names, weight, given);
	event->lacks_plain_periods |= given != PD_NONE;
	event->last_input = profile->starts;
	profile->has_samples = true;
}

/* False if there is no room for it. */
static inline bool add_to_event(struct pd_profile *profile, struct pd_event_total *event,
				const struct pd_record *record, struct pd_tally tally)
{
	if (PD_UNLIKELY(!has_room(event, tally))) {
		profile->too_large += record->sample.is_total ? 1 : tally.samples;
		return false;
	}
	pd_tally_add(&event->counted, tally);
	if (pd_stack_has_names(&record->sample.stack)) {
		profile->saw_call_chain = true;
		profile->saw_caller |= record->sample.stack.depth > 1;
	} else {
		profile->saw_total |= record->sample.is_total;
	}
	return true;
}

/* Weighs the sample and adds it to its event, which it returns. NULL if it is to get no row. */
static const struct pd_event_total *admit(struct pd_profile *profile,
					  const struct pd_record *record, struct pd_tally *tally)
{
	struct pd_event_total *event = meet_event(profile, record->sample.event);

	if (event->last_input != profile->starts)
		settle_weight(profile, event, record);
	if (!event->is_chosen ||
	    (event->is_weighed_here && !pd_weigh(profile->weight, record, &tally->period)))
		return NULL;
	if (profile->with_plain_periods && has_room(event, *tally))
		event->lacks_plain_periods |= __builtin_add_overflow(
			event->plain_period, record->sample.period, &event->plain_period);
	event->has_rows |= has_room(event, *tally);
	return add_to_event(profile, event, record, *tally) ? event : NULL;
}

static __attribute__((noinline)) bool put_any(struct pd_profile *profile,
					      const struct pd_record *record)
{
	if (record->kind != PD_SAMPLE)
		return note_record(profile, record);
	struct pd_tally tally = pd_tally_of(&record->sample);
	const struct pd_event_total *event = admit(profile, record, &tally);

	if (event)
		pd_count_sample(profile->counter, record, event->name, tally);
	return true;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_profile *profile = (struct pd_profile *)sink;
	uint32_t ordinal =
		record->kind == PD_SAMPLE ? pd_event_ordinal(profile, record->sample.event) : 0;

	if (PD_UNLIKELY(!ordinal ||
			!pd_needs_no_checks(profile, &profile->events.items[ordinal - 1])))
		return put_any(profile, record);
	struct pd_event_total *event = &profile->events.items[ordinal - 1];
	struct pd_tally tally = pd_tally_of(&record->sample);

	if (add_to_event(profile, event, record, tally))
		pd_count_sample(profile->counter, record, event->name, tally);
	return true;
}

static void put_sum(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_profile *profile = (struct pd_profile *)sink;
	struct pd_tally tally = pd_tally_of(&record->sample);
	const struct pd_event_total *event = admit(profile, record, &tally);

	if (event)
		pd_count_sum(profile->counter, record, event->name, tally);
}

static bool finish(struct pd_sink *sink)
{
	struct pd_profile *profile = (struct pd_profile *)sink;

	pd_row_counter_finish(profile->counter);
	pd_spreads_finish(&profile->spreads);
	if (profile->spreads.summed)
		pd_say(profile->keys->diag, PD_LOSS,
		       "--stats: the input has only summed periods for %" PRIu64 " samples, so "
		       "their rows show '-'; make totals with -s period to keep each period",
		       profile->spreads.summed);
	if (profile->traces.keys.count) /* the trees need the room of its table */
		pd_keyset_free_before(&profile->traces, 0);
	if (!profile->saw_call_chain) /* each tree would only repeat its row */
		profile->trace_tallies.count = 0;
	if (profile->weight)
		pd_weight_finish(profile->weight, profile->keys->diag);
	if (profile->too_large)
		pd_say(profile->keys->diag, PD_LOSS,
		       "left out %" PRIu64 " records that would take an event's total past 2^64",
		       profile->too_large);
	return true;
}

bool pd_profile_new(struct pd_profile **made, const struct pd_profile_options *options,
		    struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_profile) profile = PD_NEW(pd_profile);

	if (!pd_keys_new(&profile->keys, &options->keys, names, diag) ||
	    !pd_weight_new(&profile->weight, options->weight, names, diag) ||
	    !pd_choice_new(&profile->event_choice, PD_CHOOSE_EVENTS, "--event", &options->events,
			   false, names, diag))
		return false;
	PD_EACH (key, profile->keys->list)
		if (options->with_spreads && pd_text_is_among(pd_name_text(names, key->field.name),
							      PD_TEXT("min,p50,p90,p99,max")))
			return pd_fail_usage(
				diag,
				"--stats already has a column %s; write a tracepoint field of "
				"that name with the prefix f.",
				pd_name_text(names, key->field.name).bytes);
	if (options->with_children && profile->keys->stack_at != SIZE_MAX)
		return pd_fail_usage(
			diag,
			"--children cannot be used with the key stack, whose rows already show "
			"every caller");
	profile->sink = (struct pd_sink){ .needs = pd_keys_needs(profile->keys) |
						   pd_choice_needs(profile->event_choice),
					  .put = put,
					  .finish = finish,
					  .lets_names_pass = true };
	if (options->with_children || options->with_traces)
		profile->sink.needs |= PD_NEED_NAMES;
	if (options->with_traces || profile->keys->stack_at != SIZE_MAX)
		profile->sink.needs |= PD_NEED_KEPT_STACKS;
	if (options->with_children && profile->keys->traits & PD_OF_FRAME_SOURCE)
		profile->sink.needs |= PD_NEED_FRAME_LINES;
	if (profile->weight)
		profile->sink.needs |= pd_field_needs(&profile->weight->field);
	profile->joins_twins = options->joins_twins && profile->event_choice;
	profile->with_children = options->with_children;
	profile->with_traces = options->with_traces;
	profile->traces_start_at_leaf = options->traces_start_at_leaf;
	profile->trace_step =
		options->with_children && !pd_key_named(profile->keys, "symbol") ? 2 : 1;
	profile->with_spreads = options->with_spreads;
	if (options->with_spreads) /* for the sample_period of totals */
		profile->sink.needs |= PD_NEED_EXTRAS;
	profile->with_plain_periods = options->with_plain_periods;
	profile->keeps_folded_events = options->keeps_folded_events;
	profile->counter = pd_row_counter_new(profile);
	if (profile->counter->counts_self_only && !profile->weight)
		profile->sink.put_sum = put_sum;
	if (pd_profile_has_lanes(profile))
		profile->sink.new_lane = pd_counting_lane_new;
	*made = PD_MOVE(profile);
	return true;
}

void pd_profile_free(struct pd_profile *profile)
{
	pd_row_counter_cleanup(&profile->counter);
	pd_keys_cleanup(&profile->keys);
	pd_choice_cleanup(&profile->event_choice);
	pd_weight_cleanup(&profile->weight);
	pd_map_release(&profile->twins);
	pd_keyset_release(&profile->rows);
	pd_keyset_release(&profile->traces);
	free(profile->event_ordinals.items);
	free(profile->self.items);
	pd_spreads_release(&profile->spreads);
	free(profile->plain_periods.items);
	free(profile->children.items);
	free(profile->events.items);
	free(profile->trace_tallies.items);
	free(profile);
}
