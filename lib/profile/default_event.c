#include "profile/default_event.h"

#include "model/event.h"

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

pd_name pd_default_event(const struct pd_profile *profile)
{
	pd_name first = PD_NONE;

	PD_EACH (event, profile->events)
		if (is_candidate(event) && (!first || comes_before(profile, event->name, first)))
			first = event->name;
	return first;
}

pd_name pd_choose_one_event(const struct pd_profile *profile)
{
	pd_name shown = pd_default_event(profile);
	size_t count = 0;

	PD_EACH (event, profile->events)
		count += is_candidate(event);
	if (count > 1)
		pd_say(profile->keys->diag, PD_WARNING,
		       "showing %s, the first of %zu events: choose with --event",
		       pd_name_field(profile->keys->names, shown).bytes, count);
	return shown;
}
