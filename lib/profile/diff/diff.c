#include "profile/diff/diff.h"

#include "model/event.h"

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
static void pair_events(const struct pd_profile *before, struct pd_diff_run *run,
			struct pd_map *partners_of_after)
{
	const struct pd_profile *after = run->profile;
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
			       pd_name_text(names, event->name).bytes, before->input_name,
			       pd_name_text(names, partner).bytes, after->input_name);
		}
		if (event->has_rows && pd_profile_event(after, partner)->has_rows &&
		    !event->weight != !pd_profile_event(after, partner)->weight)
			pd_say(before->keys->diag, PD_LOSS,
			       "%s is weighted by %s but %s by %s; give --weight to use one "
			       "field for both",
			       before->input_name, pd_profile_measure(before, event->name),
			       after->input_name, pd_profile_measure(after, partner));
		pd_map_set(&run->partners, event->name, partner);
		pd_map_set(partners_of_after, partner, event->name);
	}
}

static void say_unpaired(const struct pd_diff *diff, const struct pd_profile *side,
			 const struct pd_map *partners, const struct pd_profile *other)
{
	const struct pd_keys *keys = side->keys;
	bool has_more_runs = diff->runs.count > 2;

	PD_EACH (event, side->events)
		if (event->counted.samples && !pd_map_get(partners, event->name))
			pd_say(keys->diag, diff->ranking.sections.count ? PD_WARNING : PD_LOSS,
			       "the event '%s' is %sin %s%s%s, and was not compared",
			       pd_name_text(keys->names, event->name).bytes,
			       has_more_runs ? "" : "only ", side->input_name,
			       has_more_runs ? " but not in " : "",
			       has_more_runs ? other->input_name : "");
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

/* Returns whether it had a function that is now PD_UNNAMED. */
static bool copy_row(struct pd_run_buffer *copy, struct pd_run row, const struct pd_map *unnamed,
		     pd_name stand_in)
{
	bool has_unnamed = false;

	copy->names.count = 0;
	for (size_t i = 0; i < row.count; i++) {
		bool is_unnamed = pd_map_get(unnamed, row.names[i]);

		PD_PUSH(copy->names, is_unnamed ? stand_in : row.names[i]);
		has_unnamed |= is_unnamed;
	}
	return has_unnamed;
}

/* Returns whether any row had such a function. */
static bool join_rows(struct pd_profile *first, struct pd_diff_run *run,
		      const struct pd_map *partners_of_own, const struct pd_map *unnamed)
{
	pd_name stand_in = pd_intern(first->keys->names, PD_TEXT(PD_UNNAMED));
	struct pd_run_buffer copy = { 0 };
	bool has_unnamed = false;

	for (uint32_t number = 0, count = run->profile->self.count; number < count; number++) {
		struct pd_run row = pd_run_at(&run->profile->rows, number);
		pd_name event = pd_map_get(partners_of_own, row.names[0]);
		bool is_unnamed = event && copy_row(&copy, row, unnamed, stand_in);

		has_unnamed |= is_unnamed;
		/* One sample may be among the children of several, so those cannot be added. */
		if (!event || (is_unnamed && first->with_children))
			continue;
		pd_profile_event(first, event)->has_rows = true;
		*PD_SLOT(copy.names, 0) = event;
		struct pd_tally weight = pd_profile_weight(run->profile, number);

		pd_tally_add(PD_SLOT(run->weights, pd_profile_add_row(first, &copy)), weight);
	}
	free(copy.names.items);
	return has_unnamed;
}

bool pd_diff_new(struct pd_diff **made, size_t before_count, size_t after_count,
		 const struct pd_profile_options *options, struct pd_names *names,
		 struct pd_diag *diag)
{
	PD_AUTO(pd_diff) diff = PD_NEW(pd_diff);

	diff->before_count = before_count;
	PD_SLOT(diff->runs, before_count + after_count - 1);
	PD_EACH (run, diff->runs) {
		if (!pd_profile_new(&run->profile, options, names, diag))
			return false;
		pd_diff_run_start(run);
	}
	*made = PD_MOVE(diff);
	return true;
}

static bool is_in_all(const struct pd_diff *diff, pd_name event)
{
	PD_EACH (run, diff->runs)
		if (!pd_map_get(&run->partners, event))
			return false;
	return true;
}

static bool has_weight(const struct pd_diff *diff, uint32_t row)
{
	PD_EACH (run, diff->runs)
		if (run->weights.items[row].samples || run->weights.items[row].period)
			return true;
	return false;
}

/* Leaves out the events that a run lacks, and the rows that went into others. */
static void rank(struct pd_diff *diff, enum pd_key_order order)
{
	struct pd_profile *first = diff->runs.items->profile;
	size_t kept = 0;

	PD_EACH (run, diff->runs)
		PD_SLOT(run->weights, first->self.count);
	PD_EACH (event, first->events)
		event->is_chosen = is_in_all(diff, event->name);
	diff->ranking = pd_rank_by_keys(first, order);
	PD_EACH (section, diff->ranking.sections) {
		size_t rows = 0;

		for (size_t i = 0; i < section->count; i++)
			if (has_weight(diff, section->ranks[i].row))
				section->ranks[rows++] = section->ranks[i];
		section->count = rows;
		if (pd_profile_event(first, section->event)->is_chosen)
			diff->ranking.sections.items[kept++] = *section;
	}
	diff->ranking.sections.count = kept;
	pd_ranking_lead_with(&diff->ranking, pd_default_event(first));
}

void pd_diff_join(struct pd_diff *diff, enum pd_key_order order)
{
	struct pd_profile *first = diff->runs.items->profile;
	PD_LOCAL(pd_map) unnamed = pd_diff_unnamed(diff);
	PD_AUTO_FREE struct pd_map *partners_of_own =
		pd_alloc(diff->runs.count, sizeof(*partners_of_own));
	bool has_unnamed = false;

	for (size_t i = 0; i < diff->runs.count; i++) {
		struct pd_diff_run *run = &diff->runs.items[i];

		say_lacking_callers(first, run->profile);
		say_lacking_callers(run->profile, first);
		pair_events(first, run, &partners_of_own[i]);
	}
	for (size_t i = 0; i < diff->runs.count; i++)
		has_unnamed |=
			join_rows(first, &diff->runs.items[i], &partners_of_own[i], &unnamed);
	rank(diff, order);
	for (size_t i = 0; i < diff->runs.count; i++) {
		if (i) {
			say_unpaired(diff, first, &diff->runs.items[i].partners,
				     diff->runs.items[i].profile);
			say_unpaired(diff, diff->runs.items[i].profile, &partners_of_own[i], first);
		}
		pd_map_release(&partners_of_own[i]);
	}
	if (has_unnamed)
		pd_say(first->keys->diag, PD_WARNING,
		       "functions that have an address but no symbol may be from different "
		       "builds before and after, so they were %s; install their symbols",
		       first->with_children ? "left out" : "counted together as " PD_UNNAMED);
}

void pd_diff_free(struct pd_diff *diff)
{
	PD_EACH (run, diff->runs) {
		pd_profile_cleanup(&run->profile);
		pd_map_release(&run->builds);
		pd_map_release(&run->addresses);
		pd_map_release(&run->partners);
		free(run->is_address.items);
		free(run->weights.items);
	}
	free(diff->runs.items);
	pd_ranking_release(&diff->ranking);
	free(diff);
}
