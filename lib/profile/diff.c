#include "profile/diff.h"

#include "model/event.h"
#include "profile/ranking.h"

#include <math.h>

#define NOISE_DEVIATIONS 2
#define SEVERAL UINT64_MAX

static bool is_comparable(const struct pd_event_total *event)
{
	return event->name && event->is_chosen;
}

static bool has_event(const struct pd_profile *profile, pd_name name)
{
	return name < profile->event_ordinals.count && profile->event_ordinals.items[name];
}

static pd_name stem_of(struct pd_names *names, pd_name event)
{
	return pd_intern(names, pd_event_stem(pd_name_text(names, event)));
}

/* For each stem, the one event of `profile` that has it and is not in `other`, or SEVERAL. */
static struct pd_map map_leftovers(const struct pd_profile *profile, const struct pd_profile *other)
{
	struct pd_map by_stem = { 0 };

	PD_EACH (event, profile->events) {
		if (!is_comparable(event) || has_event(other, event->name))
			continue;
		pd_name stem = stem_of(profile->keys->names, event->name);

		pd_map_set(&by_stem, stem, pd_map_get(&by_stem, stem) ? SEVERAL : event->name);
	}
	return by_stem;
}

/* One event is spelled in many ways: cpu-clock, cpu-clock:u, cpu-clock/freq=99/. */
static void pair_events(struct pd_diff *diff, struct pd_map *partners_of_after)
{
	const struct pd_profile *before = diff->before, *after = diff->after;
	struct pd_names *names = before->keys->names;
	PD_LOCAL(pd_map) only_before = map_leftovers(before, after);
	PD_LOCAL(pd_map) only_after = map_leftovers(after, before);

	PD_EACH (event, before->events) {
		uint64_t partner = has_event(after, event->name)
					   ? pd_profile_event(after, event->name)->name
					   : PD_NONE;

		if (!is_comparable(event))
			continue;
		if (!partner) {
			pd_name stem = stem_of(names, event->name);

			partner = pd_map_get(&only_after, stem);
			if (!partner || partner == SEVERAL ||
			    pd_map_get(&only_before, stem) == SEVERAL)
				continue;
			pd_say(before->keys->diag, PD_WARNING,
			       "the events differ: comparing '%s' in %s with '%s' in %s",
			       pd_name_text(names, event->name).bytes, diff->before->input_name,
			       pd_name_text(names, partner).bytes, diff->after->input_name);
		}
		if (event->has_rows && pd_profile_event(after, partner)->has_rows &&
		    !event->weight != !pd_profile_event(after, partner)->weight)
			pd_say(before->keys->diag, PD_LOSS,
			       "%s has sums of %s and %s of %s; give --weight", before->input_name,
			       pd_profile_measure(before, event->name), after->input_name,
			       pd_profile_measure(after, partner));
		pd_map_set(&diff->partners, event->name, partner);
		pd_map_set(partners_of_after, partner, event->name);
	}
}

static void say_unpaired(const struct pd_profile *side, const struct pd_map *partners,
			 enum pd_level level)
{
	const struct pd_keys *keys = side->keys;

	PD_EACH (event, side->events)
		if (event->counted.samples && !pd_map_get(partners, event->name))
			pd_say(keys->diag, level,
			       "the event '%s' is only in %s, and was not compared",
			       pd_name_text(keys->names, event->name).bytes, side->input_name);
}

/* What makes the rows depend on callers, or NULL. */
static const char *use_of_callers(const struct pd_profile *side)
{
	const struct pd_keys *keys = side->keys;

	if (side->with_children &&
	    keys->traits & (PD_OF_FRAME_NAMES | PD_OF_FRAME_ADDRESS | PD_OF_FRAME_SOURCE))
		return "--children";
	if (keys->stack_at != SIZE_MAX)
		return "the key stack";
	return pd_key_named(keys, "parent") ? "the key parent" : NULL;
}

/* Every caller would read as new, or as gone. */
static void say_lacking_callers(const struct pd_profile *side, const struct pd_profile *other)
{
	const char *use = use_of_callers(side);

	if (use && side->self.count && !side->saw_caller && other->saw_caller)
		pd_say(side->keys->diag, side->with_children ? PD_LOSS : PD_WARNING,
		       "%s: %s has no callers to compare with those in %s; record it "
		       "with -g, and keep totals with -s dso,symbol,stack",
		       use, side->input_name, other->input_name);
}

static void join_rows(struct pd_diff *diff, struct pd_profile *before,
		      const struct pd_map *partners_of_after)
{
	const struct pd_profile *after = diff->after;
	struct pd_run_buffer copy = { 0 };

	for (uint32_t number = 0; number < after->self.count; number++) {
		struct pd_run row = pd_run_at(&after->rows, number);
		pd_name event = pd_map_get(partners_of_after, row.names[0]);

		if (!event)
			continue;
		pd_profile_event(before, event)->has_rows = true;
		copy.names.count = 0;
		for (size_t i = 0; i < row.count; i++)
			PD_PUSH(copy.names, i ? row.names[i] : event);
		*PD_SLOT(diff->after_weights, pd_profile_add_row(before, &copy)) =
			pd_profile_weight(after, number);
	}
	PD_SLOT(diff->after_weights, diff->before->self.count);
	free(copy.names.items);
}

struct pd_diff *pd_diff_new(struct pd_profile *before, const struct pd_profile *after,
			    enum pd_key_order order)
{
	struct pd_diff *diff = PD_NEW(pd_diff);
	PD_LOCAL(pd_map) partners_of_after = { 0 };
	size_t kept = 0;

	diff->before = before;
	diff->after = after;
	say_lacking_callers(before, after);
	say_lacking_callers(after, before);
	pair_events(diff, &partners_of_after);
	join_rows(diff, before, &partners_of_after);
	diff->ranking = pd_rank_by_keys(before, order);
	PD_EACH (section, diff->ranking.sections)
		if (pd_map_get(&diff->partners, section->event))
			diff->ranking.sections.items[kept++] = *section;
	diff->ranking.sections.count = kept;
	say_unpaired(before, &diff->partners, kept ? PD_WARNING : PD_LOSS);
	say_unpaired(after, &partners_of_after, kept ? PD_WARNING : PD_LOSS);
	PD_EACH (event, before->events)
		event->is_chosen = pd_map_get(&diff->partners, event->name);
	pd_ranking_lead_with(&diff->ranking, pd_default_event(before));
	return diff;
}

void pd_diff_free(struct pd_diff *diff)
{
	pd_map_release(&diff->partners);
	pd_ranking_release(&diff->ranking);
	free(diff->after_weights.items);
	free(diff);
}

struct pd_change pd_diff_row(const struct pd_diff *diff, uint32_t row)
{
	return (struct pd_change){ pd_profile_weight(diff->before, row),
				   diff->after_weights.items[row] };
}

struct pd_change pd_diff_total(const struct pd_diff *diff, pd_name event)
{
	return (struct pd_change){
		pd_profile_event(diff->before, event)->counted,
		pd_profile_event(diff->after, pd_map_get(&diff->partners, event))->counted,
	};
}

/* What one sample weighs, going by the first of these that has any. */
static double mean_period(struct pd_tally own, struct pd_tally total, struct pd_tally other_total)
{
	struct pd_tally tally = own.samples ? own : total.samples ? total : other_total;

	return tally.samples ? (double)tally.period / (double)tally.samples : 0;
}

/*
 * If nothing changed, the two numbers of samples are Poisson counts of one true period. With that
 * period estimated from both, the difference has a variance of their sum times both weights.
 */
bool pd_diff_is_noise(const struct pd_diff *diff, pd_name event, struct pd_change change)
{
	struct pd_change total = pd_diff_total(diff, event);
	double samples = (double)change.before.samples + (double)change.after.samples;
	double variance = samples * mean_period(change.before, total.before, total.after) *
			  mean_period(change.after, total.after, total.before);

	/* Every occurrence was recorded, so there was no sampling. */
	if (total.before.period == total.before.samples &&
	    total.after.period == total.after.samples &&
	    pd_event_is_tracepoint(pd_name_text(diff->before->keys->names, event)))
		variance = 0;
	return (double)pd_change_size(change) <= NOISE_DEVIATIONS * sqrt(variance);
}

struct growth {
	double percent;
	const struct pd_rank *rank; /* NULL: the total */
};

/* Keeps the largest growth that is beyond noise, and the largest that is not. */
static void weigh_growth(const struct pd_diff *diff, pd_name event, const struct pd_rank *rank,
			 struct growth largest[2])
{
	struct pd_change total = pd_diff_total(diff, event);
	struct pd_change change = rank ? pd_diff_row(diff, rank->row) : total;

	if (change.after.period <= change.before.period)
		return;
	struct growth *kept = &largest[pd_diff_is_noise(diff, event, change)];
	double percent = total.before.period
				 ? pd_percent(pd_change_size(change), total.before.period)
				 : INFINITY;

	if (percent > kept->percent)
		*kept = (struct growth){ percent, rank };
}

static void say_growth(const struct pd_profile *profile, pd_name event, struct growth growth,
		       const char *verdict)
{
	PD_LOCAL(pd_buf) what = { 0 };

	if (growth.rank && profile->keys->list.count) {
		struct pd_run row = pd_run_at(&profile->rows, growth.rank->row);

		pd_put_stack(&what, profile->keys->names,
			     (struct pd_run){ row.names + 1, row.count - 1 });
	} else {
		pd_put_string(&what, "the total");
	}
	if (isinf(growth.percent))
		pd_put_string(&what, " grew from nothing");
	else
		pd_putf(&what, " grew by %.2f%% of the total before", growth.percent);
	pd_say(profile->keys->diag, PD_WARNING, "--fail-above: %s: %s%s",
	       pd_name_text(profile->keys->names, event).bytes, pd_buf_string(&what), verdict);
}

bool pd_diff_exceeds(const struct pd_diff *diff, double percent)
{
	const struct pd_profile *profile = diff->before;
	bool exceeds = false;

	if (!diff->ranking.sections.count)
		pd_say(profile->keys->diag, PD_LOSS, "--fail-above: there is nothing to compare");
	PD_EACH (section, diff->ranking.sections) {
		struct growth largest[2] = { 0 };

		for (size_t i = 0; i < section->count; i++)
			weigh_growth(diff, section->event, &section->ranks[i], largest);
		weigh_growth(diff, section->event, NULL, largest);
		if (largest[0].percent > percent)
			say_growth(profile, section->event, largest[0], "");
		else if (largest[1].percent > percent)
			say_growth(
				profile, section->event, largest[1],
				", but that is within sampling noise; record more samples to tell");
		exceeds |= largest[0].percent > percent;
	}
	return exceeds;
}
