#include "profile/findings.h"

#include "model/event.h"

#include <inttypes.h>

static void say_lacking(const struct pd_keys *keys, const struct pd_key *key, uint64_t lacking,
			uint64_t samples)
{
	const char *remedy = key->field.builtin->remedy;

	if (key->kind == PD_KEY_PARENT ||
	    !(key->kind == PD_KEY_COUNT || pd_field_is_optional(&key->field)))
		pd_say(keys->diag, key->is_implied ? PD_WARNING : PD_LOSS,
		       "%" PRIu64 " of %" PRIu64
		       " samples have no %s, and are counted under '-'%s%s",
		       lacking, samples, pd_name_text(keys->names, key->field.name).bytes,
		       remedy ? "; " : "", remedy ? remedy : "");
	else if (lacking == samples)
		pd_field_say_unknown(&key->field, "--sort", keys->diag);
}

static void say_lacking_values(const struct pd_profile *profile)
{
	const struct pd_keys *keys = profile->keys;
	uint64_t lacking[PD_MAX_KEYS] = { 0 }, samples = 0;

	for (uint32_t number = 0; number < profile->self.count; number++) {
		struct pd_run row = pd_run_at(&profile->rows, number);

		samples += profile->self.items[number].samples;
		for (size_t key = 0; key < keys->list.count; key++)
			/* Other tools' formats cannot be expected to have the default keys. */
			if (!pd_key_value(keys, row, key).names[0] &&
			    !(keys->list.items[key].is_implied &&
			      pd_profile_detail(profile, row.names[0], PD_EVENT_SOURCE).length))
				lacking[key] += profile->self.items[number].samples;
	}
	for (size_t key = 0; key < keys->list.count; key++)
		if (lacking[key])
			say_lacking(keys, &keys->list.items[key], lacking[key], samples);
}

void pd_say_findings(const struct pd_profile *profile)
{
	struct pd_diag *diag = profile->keys->diag;

	if (profile->event_choice && profile->events.count)
		pd_choice_say_unmatched(profile->event_choice, PD_LOSS);
	if (!profile->self.count) {
		pd_say(diag, PD_WARNING, "%s: there are no samples to report", profile->input_name);
		return;
	}
	say_lacking_values(profile);
	if (profile->keys->parents)
		pd_choice_say_unmatched(profile->keys->parents, PD_WARNING);
	if ((profile->with_children || profile->with_traces) && !profile->saw_call_chain)
		pd_say(diag, PD_WARNING,
		       "no sample has a call chain, so no callers are shown; record with -g");
	else if (profile->with_children && profile->keys->traits & PD_OF_FRAME_SOURCE)
		pd_say(diag, PD_WARNING,
		       "--children: callers have no source line, and are counted under '-'");
}
