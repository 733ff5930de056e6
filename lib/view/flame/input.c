#include "view/flame/input.h"

#include "stream/pump.h"
#include "view/flame/samples.h"

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	pd_flame_samples_add((struct pd_flame_samples *)sink, record);
	return true;
}

static bool read_streams(struct pd_flame_stacks *stacks, const struct pd_input_options *inputs,
			 const struct pd_flame_choice *choice, struct pd_names *names,
			 struct pd_diag *diag)
{
	PD_AUTO(pd_choice) events = NULL;

	if (choice->form == PD_FOLDED_DIFF)
		return pd_fail_usage(diag, "--diff reads the output of pd-diff --format folded, "
					   "not a stream");
	if (!pd_choice_new(&events, PD_CHOOSE_EVENTS, "--event", &choice->events, false, names,
			   diag))
		return false;
	PD_LOCAL(pd_flame_samples) samples = { .sink = { .needs = PD_FLAME_NEEDS, .put = put },
					       .wanted_events = events,
					       .names = names,
					       .stacks = stacks };

	if (!pd_pump(&(struct pd_stream_options){ .inputs = *inputs }, &samples.sink, names, diag))
		return false;
	pd_flame_samples_finish(&samples, diag);
	return true;
}

static bool read_folded(struct pd_flame_stacks *stacks, const struct pd_input_options *inputs,
			const struct pd_flame_choice *choice, struct pd_names *names,
			struct pd_diag *diag)
{
	PD_LOCAL(pd_folded) folded = { .form = choice->form, .names = names, .diag = diag };

	if (!pd_folded_read(&folded, inputs->source))
		return false;
	for (size_t i = 1; i < inputs->path_count; i++) {
		PD_AUTO(pd_source) source = NULL;

		if (!pd_source_open(&source, inputs->paths[i], diag))
			return false;
		if (pd_data_format_of(source))
			return pd_fail(diag,
				       "%s: a stream cannot be added to folded stacks: fold it "
				       "with pd-hist --format folded",
				       source->name);
		if (!pd_folded_read(&folded, source))
			return false;
	}
	if (choice->events.list.count)
		pd_say(diag, PD_WARNING, "--event comes too late: folded stacks name no event");
	pd_folded_finish(&folded, stacks);
	return true;
}

bool pd_flame_read(struct pd_flame_stacks *stacks, const struct pd_input_options *inputs,
		   const struct pd_flame_choice *choice, struct pd_names *names,
		   struct pd_diag *diag)
{
	struct pd_input_options opened = *inputs;
	PD_AUTO(pd_source) first = NULL;

	if (pd_input_is_directory(inputs->paths[0]))
		return read_streams(stacks, &opened, choice, names, diag);
	if (!pd_source_open(&first, inputs->paths[0], diag))
		return false;
	opened.source = first;
	return pd_data_format_of(first) ? read_streams(stacks, &opened, choice, names, diag)
					: read_folded(stacks, &opened, choice, names, diag);
}
