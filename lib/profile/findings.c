/* What a report's options asked of its input and did not get. */
#include "profile/ranking.h"

#include "model/event.h"

#include <inttypes.h>

static void say_lacking(const struct pd_keys *keys, const struct pd_key *key, uint64_t lacking,
			uint64_t samples)
{
	const struct pd_field *field = key->kind == PD_KEY_LOG2 ? &key->measured : &key->field;
	const char *remedy = field->builtin->remedy;

	if (key->unmeasured) {
		pd_say(keys->diag, PD_LOSS,
		       "--sort: in %" PRIu64 " of %" PRIu64 " samples %s is not a 64-bit "
		       "number, and they are counted under '-'",
		       key->unmeasured, samples, pd_name_text(keys->names, field->name).bytes);
		return;
	}
	if (key->kind == PD_KEY_COUNT)
		return;
	if (key->kind == PD_KEY_PARENT || !pd_field_is_optional(field))
		pd_say(keys->diag, key->is_implied ? PD_WARNING : PD_LOSS,
		       "%" PRIu64 " of %" PRIu64
		       " samples have no %s, and are counted under '-'%s%s",
		       lacking, samples, pd_name_text(keys->names, field->name).bytes,
		       remedy ? "; " : "", remedy ? remedy : "");
	else if (lacking == samples)
		pd_field_say_absent(field, "--sort", PD_LOSS, keys->diag);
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

/* Stacks in totals keep only symbols and, if a key asked for them, files. */
static void say_lacking_of_callers(const struct pd_profile *profile, size_t index)
{
	const struct pd_key *key = &profile->keys->list.items[index];
	bool samples_have_it = false, callers_lack_it = false;

	for (uint32_t row = 0; row < profile->self.count; row++) {
		bool has_it =
			pd_key_value(profile->keys, pd_run_at(&profile->rows, row), index).names[0];

		samples_have_it |= has_it;
		callers_lack_it |=
			!has_it && !profile->self.items[row].samples &&
			!pd_profile_detail(profile, pd_run_at(&profile->rows, row).names[0],
					   PD_EVENT_SOURCE)
				 .length;
	}
	if (samples_have_it && callers_lack_it)
		pd_say(profile->keys->diag, PD_WARNING,
		       "--children: some callers have no %s, and are counted under '-'%s",
		       key->field.builtin->name,
		       key->field.builtin->traits & PD_OF_FRAME_NAMES
			       ? "; make totals with -s comm,dso,symbol,stack"
		       : key->field.builtin->traits & PD_OF_FRAME_SOURCE
			       ? "; keep the mmap lines, or use pd-resolve --srcline first"
			       : "");
}

bool pd_has_unknown_key(const struct pd_profile *profile)
{
	PD_EACH (key, profile->keys->list)
		if (profile->self.count && pd_field_is_unknown(&key->field))
			return true;
	return false;
}

void pd_say_findings(const struct pd_profile *profile)
{
	struct pd_diag *diag = profile->keys->diag;

	if (profile->event_choice && profile->events.count)
		pd_choice_say_unmatched(profile->event_choice, PD_LOSS);
	if (!profile->self.count) {
		if (!profile->weight || !profile->weight->lacking)
			pd_say(diag, PD_WARNING, "%s: there are no samples to report",
			       profile->input_name);
		return;
	}
	if (profile->keys->has_gaps)
		say_lacking_values(profile);
	for (size_t key = 0; profile->with_children && key < profile->keys->list.count; key++)
		if (profile->keys->list.items[key].field.builtin->traits & PD_OF_FRAME)
			say_lacking_of_callers(profile, key);
	if (profile->keys->parents)
		pd_choice_say_unmatched(profile->keys->parents, PD_WARNING);
	if ((profile->with_children || profile->with_traces) && !profile->saw_call_chain)
		pd_say(diag, PD_WARNING, "no sample has a call chain, so no callers are shown; %s",
		       pd_way_to_call_chains(profile->saw_total));
}
