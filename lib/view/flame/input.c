#include "view/flame/input.h"

#include "view/flame/samples.h"

static bool read_streams(struct pd_flame_stacks *stacks, const struct pd_reader_options *inputs,
			 const struct pd_flame_choice *choice, struct pd_names *names,
			 struct pd_diag *diag)
{
	PD_AUTO(pd_choice) events = NULL;
	PD_AUTO(pd_reader) reader = NULL;
	const struct pd_record *record;

	if (choice->form == PD_FOLDED_DIFF)
		return pd_fail_usage(diag, "--diff reads the output of pd-diff --format folded, "
					   "not a stream");
	if (!pd_choice_new(&events, PD_CHOOSE_EVENTS, "--event", &choice->events, false, names,
			   diag) ||
	    !pd_reader_new(&reader, inputs, names, diag))
		return false;
	PD_LOCAL(pd_flame_samples) samples = { .wanted_events = events,
					       .names = names,
					       .stacks = stacks };

	while ((record = pd_reader_next(reader)))
		pd_flame_samples_add(&samples, record);
	if (diag->failed)
		return false;
	pd_flame_samples_finish(&samples, diag);
	return true;
}

static bool read_folded(struct pd_flame_stacks *stacks, const struct pd_reader_options *inputs,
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
		if (pd_source_is_stream(source))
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

bool pd_flame_read(struct pd_flame_stacks *stacks, const struct pd_reader_options *inputs,
		   const struct pd_flame_choice *choice, struct pd_names *names,
		   struct pd_diag *diag)
{
	struct pd_reader_options opened = *inputs;
	PD_AUTO(pd_source) first = NULL;

	opened.needs = PD_FLAME_NEEDS;
	if (pd_input_is_directory(inputs->paths[0]))
		return read_streams(stacks, &opened, choice, names, diag);
	if (!pd_source_open(&first, inputs->paths[0], diag))
		return false;
	opened.source = first;
	return pd_source_is_stream(first) ? read_streams(stacks, &opened, choice, names, diag)
					  : read_folded(stacks, &opened, choice, names, diag);
}
