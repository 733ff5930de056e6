#include "view/flame/stacks.h"

#include "model/event.h"
#include "model/extras.h"
#include "model/path.h"
#include "model/waiting.h"
#include "profile/ranking.h"

/* What a row holds before its frames. */
enum {
	EVENT,
	/* A sample's enum pd_run_state. Of folded lines, the value of each if it has a fraction. */
	DETAIL,
	FIRST_FRAME,
};

static enum pd_flame_kind kind_of_path(struct pd_flame_stacks *stacks, pd_name path)
{
	uint8_t *known = PD_SLOT(stacks->path_kinds, path);

	if (PD_UNLIKELY(!*known)) {
		struct pd_text text = pd_name_text(stacks->profile->keys->names, path);
		/* The last is how `perf inject --jit` names the files that it makes. */
		bool is_jit = pd_path_is_jit(text, &(int32_t){ 0 }) ||
			      pd_text_starts(text, PD_TEXT(PD_JIT_DSO)) ||
			      strstr(text.bytes, "/jitted-");

		*known = 1 + (is_jit                    ? PD_FLAME_JIT
			      : pd_path_is_kernel(text) ? PD_FLAME_KERNEL
							: PD_FLAME_NATIVE);
	}
	return *known - 1;
}

/* `kind` is that of its path. */
static inline pd_flame_frame frame_of(const struct pd_frame *frame, enum pd_flame_kind kind)
{
	pd_name name = pd_or_unknown(frame->symbol);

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

static enum pd_run_state state_of(const struct pd_sample *sample)
{
	struct pd_extra state;

	if (!sample->extras.length || !pd_find_extra(sample->extras, PD_TEXT(PD_STATE), &state))
		return PD_RUNNING;
	return pd_text_equal(state.value, pd_run_state_word(PD_BLOCKED))     ? PD_BLOCKED
	       : pd_text_equal(state.value, pd_run_state_word(PD_PREEMPTED)) ? PD_PREEMPTED
									     : PD_RUNNING;
}

static uint32_t *write_frames(void *context, const struct pd_record *record, uint32_t *out)
{
	struct pd_flame_stacks *stacks = context;
	const struct pd_sample *sample = &record->sample;
	struct pd_names *names = stacks->profile->keys->names;
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	struct pd_extra fraction = { 0 };

	if (pd_names_were_swept(names, &stacks->sweeps))
		stacks->path_kinds.count = 0;
	if (stacks->source == PD_FLAME_OF_STREAM) {
		*out++ = state_of(sample);
	} else {
		pd_find_extra(sample->extras, PD_TEXT(PD_FOLDED_FRACTION), &fraction);
		*out++ = pd_intern_escaped(names, fraction.value);
	}
	if (sample->comm)
		*out++ = pd_flame_frame_of(pd_name_keep(names, sample->comm), PD_FLAME_COMMAND);
	for (size_t i = 0; i < shown.count; i++)
		*out++ = frame_of(&shown.items[i], kind_of_path(stacks, shown.items[i].path));
	return out;
}

static inline struct pd_frame_number
recall_frame(void *context, const struct pd_record *record __attribute__((unused)),
	     const struct pd_frame *frame, bool is_caller __attribute__((unused)))
{
	const struct pd_flame_stacks *stacks = context;
	const uint8_t *kinds = stacks->path_kinds.items;

	if (stacks->sweeps != stacks->profile->keys->names->sweeps ||
	    frame->path >= stacks->path_kinds.count || !kinds[frame->path])
		return (struct pd_frame_number){ 0 };
	return (struct pd_frame_number){ frame_of(frame, kinds[frame->path] - 1),
					 .holds_for_area = true };
}

static uint32_t *recall_frames(void *context, const struct pd_record *record, uint32_t *out)
{
	const struct pd_flame_stacks *stacks = context;
	const struct pd_sample *sample = &record->sample;
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);

	if (stacks->source != PD_FLAME_OF_STREAM || !sample->comm ||
	    pd_name_is_passing(stacks->profile->keys->names, sample->comm))
		return NULL;
	*out++ = state_of(sample);
	*out++ = pd_flame_frame_of(sample->comm, PD_FLAME_COMMAND);
	if (record->numbers)
		return pd_write_frame_numbers(out, record->numbers);
	for (size_t i = 0; i < shown.count; i++)
		if (!(*out++ = recall_frame(context, record, &shown.items[i], false).value))
			return NULL;
	return out;
}

/* At an input's first sample. */
static bool note_source(struct pd_flame_stacks *stacks, const struct pd_record *record)
{
	const struct pd_keys *keys = stacks->profile->keys;
	enum pd_flame_source source = PD_FLAME_OF_STREAM;

	if (pd_event_is_folded(pd_name_text(keys->names, pd_details_of_event(record))))
		source = pd_text_is(pd_name_text(keys->names, record->sample.event), PD_FOLDED)
				 ? PD_FLAME_OF_FOLDED
				 : PD_FLAME_OF_DIFF;
	if (stacks->profile->has_samples && source != stacks->source)
		return pd_fail(
			keys->diag, "%s: %s", record->input->name,
			source == PD_FLAME_OF_STREAM || stacks->source == PD_FLAME_OF_STREAM
				? "folded stacks cannot be mixed with other kinds of input: "
				  "convert those with pd-hist --format folded"
				: "the lines of one input end in two numbers, and those of another do not: choose with --diff or --no-diff");
	stacks->source = source;
	stacks->input_has_samples = true;
	return true;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_flame_stacks *stacks = (struct pd_flame_stacks *)sink;

	stacks->input_has_samples &= record->kind != PD_START;
	return (record->kind != PD_SAMPLE || stacks->input_has_samples ||
		note_source(stacks, record)) &&
	       stacks->profile->sink.put(&stacks->profile->sink, record);
}

/* Lanes start only after an input's first sample. */
static struct pd_lane *new_lane(struct pd_sink *sink)
{
	struct pd_sink *counting = &((struct pd_flame_stacks *)sink)->profile->sink;

	return counting->new_lane(counting);
}

static int compare_graphs(const void *a, const void *b, void *names)
{
	return pd_event_compare(pd_name_field(names, ((const struct pd_flame_graph *)a)->event),
				pd_name_field(names, ((const struct pd_flame_graph *)b)->event));
}

static void divide_rows(struct pd_flame_stacks *stacks, pd_name drawn)
{
	const struct pd_profile *profile = stacks->profile;
	PD_AUTO_FREE uint32_t *places =
		pd_alloc(profile->event_ordinals.count + 1, sizeof(*places));
	bool has_others = drawn && profile->events.count > 1;

	PD_PUSH(stacks->graphs, (struct pd_flame_graph){ .event = drawn });
	for (uint32_t row = 0; row < profile->self.count; row++) {
		pd_name event = has_others ? pd_run_at(&profile->rows, row).names[EVENT] : drawn;

		if (event != drawn && !places[event]) {
			places[event] = stacks->graphs.count;
			PD_PUSH(stacks->graphs, (struct pd_flame_graph){ .event = event });
		}
		PD_PUSH(stacks->graphs.items[places[event]].rows, row);
	}
	qsort_r(stacks->graphs.items + 1, stacks->graphs.count - 1, sizeof(*stacks->graphs.items),
		compare_graphs, profile->keys->names);
}

static bool finish(struct pd_sink *sink)
{
	struct pd_flame_stacks *stacks = (struct pd_flame_stacks *)sink;
	struct pd_profile *profile = stacks->profile;

	profile->sink.finish(&profile->sink);
	if (profile->event_choice && stacks->source != PD_FLAME_OF_STREAM)
		pd_say(profile->keys->diag, PD_WARNING,
		       "--event has no effect: folded stacks have no event names");
	else if (profile->event_choice && profile->has_samples)
		pd_choice_say_unmatched(profile->event_choice, PD_LOSS);
	divide_rows(stacks,
		    stacks->source == PD_FLAME_OF_STREAM ? pd_choose_one_event(profile) : PD_NONE);
	return true;
}

bool pd_flame_stacks_new(struct pd_flame_stacks **made, const struct pd_profile_options *options,
			 struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_flame_stacks) stacks = PD_NEW(pd_flame_stacks);
	struct pd_profile_options counting = *options;

	counting.keys = (struct pd_key_options){ .implied = "stack",
						 .numbering = { write_frames, recall_frames,
								recall_frame, stacks } };
	counting.keeps_folded_events = counting.joins_twins = true;
	if (!pd_profile_new(&stacks->profile, &counting, names, diag))
		return false;
	stacks->sink =
		(struct pd_sink){ .needs = stacks->profile->sink.needs | PD_NEED_FRACTIONS,
				  .put = put,
				  .finish = finish,
				  .new_lane = stacks->profile->sink.new_lane ? new_lane : NULL,
				  .lets_names_pass = true };
	stacks->source = PD_FLAME_OF_STREAM;
	*made = PD_MOVE(stacks);
	return true;
}

void pd_flame_stacks_free(struct pd_flame_stacks *stacks)
{
	pd_profile_cleanup(&stacks->profile);
	PD_EACH (graph, stacks->graphs)
		free(graph->rows.items);
	free(stacks->graphs.items);
	free(stacks->path_kinds.items);
	free(stacks);
}

struct pd_run pd_flame_frames(const struct pd_flame_stacks *stacks, uint32_t row)
{
	struct pd_run run = pd_run_at(&stacks->profile->rows, row);

	return (struct pd_run){ run.names + FIRST_FRAME, run.count - FIRST_FRAME };
}

struct pd_flame_weight pd_flame_weight_of(const struct pd_flame_stacks *stacks, uint32_t row)
{
	const struct pd_names *names = stacks->profile->keys->names;
	struct pd_run run = pd_run_at(&stacks->profile->rows, row);
	struct pd_tally tally = stacks->profile->self.items[row];
	double value = (double)tally.period;
	uint32_t detail = run.names[DETAIL];

	if (stacks->source != PD_FLAME_OF_STREAM && detail)
		value = (double)tally.samples * strtod(pd_name_text(names, detail).bytes, NULL);
	if (stacks->source == PD_FLAME_OF_STREAM)
		return (struct pd_flame_weight){ value, (double)tally.samples,
						 detail == PD_BLOCKED ? value : 0,
						 detail == PD_PREEMPTED ? value : 0 };
	if (stacks->source == PD_FLAME_OF_DIFF &&
	    pd_text_is(pd_name_text(names, run.names[EVENT]), PD_FOLDED_BEFORE))
		return (struct pd_flame_weight){ .other = value };
	return (struct pd_flame_weight){ .value = value };
}
