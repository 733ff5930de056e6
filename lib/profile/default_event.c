/* The one rule for which event comes first, and is shown by a view of only one. */
#include "profile/ranking.h"

#include "model/event.h"

#include <inttypes.h>

enum {
	MOST_LISTED = 20
};

static bool is_candidate(const struct pd_event_total *event)
{
	return event->is_chosen && event->has_rows;
}

static bool comes_before(const struct pd_profile *profile, pd_name a, pd_name b)
{
	const struct pd_names *names = profile->keys->names;
	bool is_marked = pd_profile_detail(profile, a, PD_EVENT_DEFAULT).length;

	if (is_marked != !!pd_profile_detail(profile, b, PD_EVENT_DEFAULT).length)
		return is_marked;
	return pd_event_compare(pd_name_field(names, a), pd_name_field(names, b)) < 0;
}

/* A hybrid CPU has an event for each kind of core, and a program may hardly run on one kind. */
static pd_name busiest_twin(const struct pd_profile *profile, pd_name name)
{
	const struct pd_names *names = profile->keys->names;
	struct pd_text shared = pd_event_without_pmu(pd_name_text(names, name));

	PD_EACH (event, profile->events) {
		uint64_t most = pd_profile_event(profile, name)->counted.samples;

		if (shared.length && is_candidate(event) &&
		    pd_text_equal(shared, pd_event_without_pmu(pd_name_text(names, event->name))) &&
		    (event->counted.samples == most ? comes_before(profile, event->name, name)
						    : event->counted.samples > most))
			name = event->name;
	}
	return name;
}

pd_name pd_default_event(const struct pd_profile *profile)
{
	pd_name first = PD_NONE;

	PD_EACH (event, profile->events)
		if (is_candidate(event) && (!first || comes_before(profile, event->name, first)))
			first = event->name;
	return first ? busiest_twin(profile, first) : PD_NONE;
}

static void put_event(struct pd_buf *out, const struct pd_profile *profile,
		      const struct pd_event_total *event)
{
	pd_putf(out, "%s (%" PRIu64 " sample%s)",
		pd_name_field(profile->keys->names, event->title).bytes, event->counted.samples,
		event->counted.samples == 1 ? "" : "s");
}

pd_name pd_choose_one_event(const struct pd_profile *profile)
{
	pd_name shown = pd_default_event(profile);
	PD_LOCAL(pd_buf) notice = { 0 };
	size_t others = 0;

	if (shown)
		put_event(&notice, profile, pd_profile_event(profile, shown));
	PD_EACH (event, profile->events) {
		if (!is_candidate(event) || event->name == shown || others++ >= MOST_LISTED)
			continue;
		pd_put_string(&notice, others == 1 ? " and not " : ", ");
		put_event(&notice, profile, event);
	}
	if (others > MOST_LISTED)
		pd_putf(&notice, " or %zu more", others - MOST_LISTED);
	if (others)
		pd_say(profile->keys->diag, PD_WARNING, "showing %s; choose with --event",
		       pd_buf_string(&notice));
	return shown;
}
