#include "profile/profile.h"

#include "profile/row_counter.h"

#include <inttypes.h>

struct reading {
	struct pd_sink sink;
	struct pd_profile *profile;
	uint64_t starts, ends, too_large;
	bool saw_call_chain;
};

bool pd_profile_new(struct pd_profile **made, const struct pd_profile_options *options,
		    struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_profile) profile = PD_NEW(pd_profile);

	if (!pd_keys_new(&profile->keys, &options->keys, names, diag) ||
	    !pd_choice_new(&profile->event_choice, PD_CHOOSE_EVENTS, "--event", &options->events,
			   false, names, diag))
		return false;
	if (options->with_children && profile->keys->kinds & 1 << PD_KEY_STACK)
		return pd_fail_usage(diag, "--children cannot go with the key stack, whose rows "
					   "already show every caller");
	profile->with_children = options->with_children;
	profile->with_traces = options->with_traces;
	profile->counter = pd_row_counter_new(profile);
	*made = PD_MOVE(profile);
	return true;
}

void pd_profile_free(struct pd_profile *profile)
{
	pd_keys_cleanup(&profile->keys);
	pd_choice_cleanup(&profile->event_choice);
	pd_row_counter_cleanup(&profile->counter);
	pd_keyset_release(&profile->rows);
	pd_keyset_release(&profile->traces);
	free(profile->event_ordinals.items);
	free(profile->self.items);
	free(profile->children.items);
	free(profile->events.items);
	free(profile->trace_tallies.items);
	free(profile);
}

/* Borrowed until the next call. */
static struct pd_event_total *meet_event(struct pd_profile *profile, pd_name name)
{
	if (PD_UNLIKELY(!*PD_SLOT(profile->event_ordinals, name))) {
		/* Records may be lost that are of no known event. */
		bool is_chosen = !profile->event_choice || !name ||
				 pd_choice_has_name(profile->event_choice, name);

		PD_PUSH(profile->events,
			(struct pd_event_total){ .name = name, .is_chosen = is_chosen });
		profile->event_ordinals.items[name] = profile->events.count;
	}
	return pd_profile_event(profile, name);
}

/* If an event's whole sum fits, so does that of any row. */
static inline bool has_room(const struct pd_event_total *event, struct pd_tally more)
{
	struct pd_tally all = event->counted;

	pd_tally_add(&all, event->dropped);
	return pd_tally_fits(all, more);
}

static void note_absent(struct pd_profile *profile, const struct pd_record *record,
			struct reading *reading)
{
	struct pd_event_total *event = meet_event(profile, record->absent.event);
	struct pd_tally tally = { record->absent.samples, record->absent.period };

	if (record->kind == PD_LOST)
		event->lost += PD_MIN(tally.samples, UINT64_MAX - event->lost);
	else if (has_room(event, tally))
		pd_tally_add(&event->dropped, tally);
	else
		reading->too_large++;
}

static void note_record(struct pd_profile *profile, const struct pd_record *record,
			struct reading *reading)
{
	reading->starts += record->kind == PD_START;
	reading->ends += record->kind == PD_END;
	if (record->kind == PD_EVENT)
		meet_event(profile, record->event.name);
	else if (record->kind == PD_DROPPED || record->kind == PD_LOST)
		note_absent(profile, record, reading);
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct reading *reading = (struct reading *)sink;
	struct pd_profile *profile = reading->profile;
	const struct pd_sample *sample = &record->sample;

	if (PD_UNLIKELY(record->kind != PD_SAMPLE)) {
		note_record(profile, record, reading);
		return true;
	}
	struct pd_event_total *event = meet_event(profile, sample->event);

	if (!event->is_chosen)
		return true;
	if (PD_UNLIKELY(!has_room(event, pd_tally_of(sample)))) {
		reading->too_large++;
		return true;
	}
	pd_tally_add(&event->counted, pd_tally_of(sample));
	reading->saw_call_chain |= pd_stack_has_names(&sample->stack);
	pd_count_sample(profile->counter, record);
	return true;
}

static void say_lacking_values(const struct pd_profile *profile)
{
	const struct pd_keys *keys = profile->keys;
	uint64_t lacking[PD_MAX_KEYS] = { 0 }, samples = 0;

	for (uint32_t row = 0; row < profile->self.count; row++) {
		samples += profile->self.items[row].samples;
		for (size_t key = 0; key < keys->list.count; key++)
			if (!pd_key_value(keys, pd_run_at(&profile->rows, row), key).names[0])
				lacking[key] += profile->self.items[row].samples;
	}
	for (size_t key = 0; key < keys->list.count; key++)
		if (lacking[key])
			pd_key_say_lacking(keys, &keys->list.items[key], lacking[key], samples);
}

static void say_findings(const struct pd_profile *profile, struct reading reading)
{
	struct pd_diag *diag = profile->keys->diag;

	if (reading.too_large)
		pd_say(diag, PD_LOSS,
		       "left out %" PRIu64 " records that would take an event's total past 2^64",
		       reading.too_large);
	if (profile->event_choice && profile->events.count)
		pd_choice_say_unmatched(profile->event_choice, PD_LOSS);
	if (!profile->self.count) {
		pd_say(diag, PD_WARNING, "%s: there are no samples to report", profile->input_name);
		return;
	}
	say_lacking_values(profile);
	if (profile->keys->parents)
		pd_choice_say_unmatched(profile->keys->parents, PD_WARNING);
	if ((profile->with_children || profile->with_traces) && !reading.saw_call_chain)
		pd_say(diag, PD_WARNING,
		       "no sample has a call chain, so no callers are shown; record with -g");
	else if (profile->with_children && profile->keys->kinds & PD_KEYS_OF_SOURCE)
		pd_say(diag, PD_WARNING,
		       "--children: callers have no source line, and are counted under '-'");
}

static const char *name_of(const struct pd_input_options *input)
{
	if (input->path_count != 1)
		return "the inputs";
	return strcmp(input->paths[0], "-") == 0 ? "standard input" : input->paths[0];
}

bool pd_profile_read(struct pd_profile *profile, struct pd_stream_options input)
{
	struct reading reading = { { .needs = pd_keys_needs(profile->keys), .put = put },
				   .profile = profile };

	profile->input_name = name_of(&input.inputs);
	if (profile->with_children || profile->with_traces)
		reading.sink.needs |= PD_NEED_NAMES;
	if (!pd_pump(&input, &reading.sink, profile->keys->names, profile->keys->diag))
		return false;
	pd_row_counter_finish(profile->counter);
	if (!reading.saw_call_chain) /* each tree would only repeat its row */
		profile->trace_tallies.count = 0;
	profile->is_whole = reading.starts <= reading.ends && !reading.too_large;
	say_findings(profile, reading);
	return true;
}
