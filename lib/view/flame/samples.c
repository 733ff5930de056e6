#include "view/flame/samples.h"

#include "model/event.h"
#include "model/path.h"

static enum pd_flame_kind kind_of_path(struct pd_flame_samples *samples, pd_name path)
{
	uint8_t *known = PD_SLOT(samples->path_kinds, path);

	if (PD_UNLIKELY(!*known)) {
		struct pd_text text = pd_name_text(samples->names, path);
		/* The second is how `perf inject --jit` names the files that it makes. */
		bool is_jit =
			pd_path_is_jit(text, &(int32_t){ 0 }) || strstr(text.bytes, "/jitted-");

		*known = 1 + (is_jit                    ? PD_FLAME_JIT
			      : pd_path_is_kernel(text) ? PD_FLAME_KERNEL
							: PD_FLAME_NATIVE);
	}
	return *known - 1;
}

static inline pd_flame_frame frame_of(struct pd_flame_samples *samples,
				      const struct pd_frame *frame)
{
	pd_name name = pd_or_unknown(frame->symbol);
	enum pd_flame_kind kind = kind_of_path(samples, frame->path);

	if (kind == PD_FLAME_KERNEL && frame->mode == PD_MODE_USER)
		kind = PD_FLAME_NATIVE; /* a program may be named like a vmlinux */
	if (frame->inlined)
		kind = PD_FLAME_INLINED;
	else if (frame->mode == PD_MODE_KERNEL || frame->mode == PD_MODE_GUEST_KERNEL)
		kind = PD_FLAME_KERNEL;
	else if (name == PD_UNKNOWN && kind == PD_FLAME_NATIVE)
		kind = PD_FLAME_UNKNOWN;
	return pd_flame_frame_of(name, kind);
}

static void add_sample(struct pd_flame_samples *samples, const struct pd_sample *sample)
{
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	size_t depth = 0;

	PD_RESERVE(samples->frames, shown.count + 1);
	if (sample->comm)
		samples->frames.items[depth++] = pd_flame_frame_of(sample->comm, PD_FLAME_COMMAND);
	for (size_t i = 0; i < shown.count; i++)
		samples->frames.items[depth++] = frame_of(samples, &shown.items[i]);
	pd_flame_add(samples->stacks, samples->frames.items, depth,
		     (struct pd_flame_weight){ (double)sample->period, (double)sample->count });
}

/* At an event's first sample, so that starting afresh loses nothing of it. */
static void meet_event(struct pd_flame_samples *samples, pd_name event)
{
	struct pd_flame_stacks *stacks = samples->stacks;

	if (samples->event_count++ &&
	    pd_event_compare(pd_name_field(samples->names, event),
			     pd_name_field(samples->names, stacks->event)) > 0)
		return;
	pd_flame_stacks_release(stacks);
	stacks->source = PD_FLAME_OF_STREAM;
	stacks->event = event;
}

void pd_flame_samples_add(struct pd_flame_samples *samples, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	if (record->kind != PD_SAMPLE)
		return;
	samples->has_samples = true;
	if (samples->wanted_events && !pd_choice_has_name(samples->wanted_events, sample->event))
		return;
	bool *was_met = PD_SLOT(samples->events_met, sample->event);

	if (PD_UNLIKELY(!*was_met))
		meet_event(samples, sample->event);
	*was_met = true;
	if (sample->event == samples->stacks->event)
		add_sample(samples, sample);
}

void pd_flame_samples_finish(const struct pd_flame_samples *samples, struct pd_diag *diag)
{
	if (samples->wanted_events && samples->has_samples)
		pd_choice_say_unmatched(samples->wanted_events, PD_LOSS);
	if (samples->event_count > 1)
		pd_say(diag, PD_WARNING, "showing %s, the first of %zu events: choose with --event",
		       pd_name_field(samples->names, samples->stacks->event).bytes,
		       samples->event_count);
}

void pd_flame_samples_release(struct pd_flame_samples *samples)
{
	free(samples->events_met.items);
	free(samples->path_kinds.items);
	free(samples->frames.items);
}
