#include "flame/samples.h"

#include "export/shown.h"
#include "model/path.h"

enum {
	MOST_NAMED_EVENTS = 8
};

struct pd_flame_event {
	uint32_t rank; /* from 1, in the order of first mention */
	bool is_wanted, has_samples;
};

static bool is_wanted(const char *wanted, struct pd_text event)
{
	return !wanted || pd_text_is(event, wanted) ||
	       (pd_text_starts(event, pd_text_of(wanted)) && event.bytes[strlen(wanted)] == ':');
}

static struct pd_flame_event *event_named(struct pd_flame_samples *samples, pd_name name)
{
	struct pd_flame_event *event = PD_SLOT(samples->events, name);

	if (PD_UNLIKELY(!event->rank)) {
		event->rank = ++samples->event_count;
		event->is_wanted =
			is_wanted(samples->wanted_event, pd_name_text(samples->names, name));
	}
	return event;
}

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
	struct pd_shown_stack stack = pd_shown_stack(sample, &spare);
	size_t depth = 0;

	PD_RESERVE(samples->frames, stack.depth + 1);
	if (sample->comm)
		samples->frames.items[depth++] = pd_flame_frame_of(sample->comm, PD_FLAME_COMMAND);
	for (size_t i = 0; i < stack.depth; i++)
		samples->frames.items[depth++] = frame_of(samples, &stack.frames[i]);
	pd_flame_add(samples->stacks, samples->frames.items, depth,
		     (struct pd_flame_weight){ (double)sample->period, (double)sample->count });
}

void pd_flame_samples_add(struct pd_flame_samples *samples, const struct pd_record *record)
{
	struct pd_flame_stacks *stacks = samples->stacks;

	if (record->kind == PD_EVENT)
		event_named(samples, record->event.name);
	if (record->kind != PD_SAMPLE)
		return;
	struct pd_flame_event *event = event_named(samples, record->sample.event);

	event->has_samples = true;
	if (!event->is_wanted)
		return;
	if (!stacks->weights.count || event->rank < samples->events.items[stacks->event].rank) {
		pd_flame_stacks_release(stacks);
		stacks->source = PD_FLAME_OF_STREAM;
		stacks->event = record->sample.event;
	}
	if (record->sample.event == stacks->event)
		add_sample(samples, &record->sample);
}

void pd_flame_samples_finish(const struct pd_flame_samples *samples, struct pd_diag *diag)
{
	const struct pd_flame_stacks *stacks = samples->stacks;
	PD_LOCAL(pd_buf) others = { 0 };
	size_t count = 0;
	bool has_wanted = false;

	for (pd_name name = 0; name < samples->events.count; name++) {
		const struct pd_flame_event *event = &samples->events.items[name];

		if (!event->has_samples || (stacks->weights.count && name == stacks->event))
			continue;
		has_wanted |= event->is_wanted;
		if (count++ < MOST_NAMED_EVENTS)
			pd_putf(&others, "%s%s", count > 1 ? ", " : "",
				pd_name_field(samples->names, name).bytes);
	}
	pd_put_string(&others, count > MOST_NAMED_EVENTS ? " and more" : "");
	if (has_wanted)
		pd_say(diag, PD_WARNING, "showing %s, and not %s: choose with --event",
		       pd_name_field(samples->names, stacks->event).bytes, pd_buf_string(&others));
	else if (count && !stacks->weights.count)
		pd_say(diag, PD_WARNING, "--event %s matches no sample; the input has %s",
		       samples->wanted_event, pd_buf_string(&others));
}

void pd_flame_samples_release(struct pd_flame_samples *samples)
{
	free(samples->events.items);
	free(samples->path_kinds.items);
	free(samples->frames.items);
}
