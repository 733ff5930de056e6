#include "stream/edit.h"

#include "model/extras.h"
#include "model/field.h"

#include <inttypes.h>

struct editor {
	struct pd_stage stage;
	struct pd_choice *root_at, *keep, *drop;
	struct pd_record edited;
	PD_VEC(struct pd_frame) frames;
	struct pd_buf extras;
	uint64_t samples, nameless;
	pd_name nothing_left;
	struct pd_diag *diag;
};

static size_t find_root(struct editor *editor, struct pd_frames frames)
{
	for (size_t i = 0; editor->root_at && i < frames.count; i++)
		if (pd_choice_has_name(editor->root_at, frames.items[i].symbol))
			return i;
	return 0;
}

/* Both are asked, so that neither is wrongly said to have matched nothing. */
static bool keeps(struct editor *editor, pd_name symbol)
{
	bool is_dropped = editor->drop && pd_choice_has_name(editor->drop, symbol);

	return (!editor->keep || pd_choice_has_name(editor->keep, symbol)) && !is_dropped;
}

/* Returns where the last frame that is left was, if any is. */
static size_t copy_kept(struct editor *editor, struct pd_frames frames)
{
	bool has_host = false; /* for an inlined frame: one at its address was kept */
	size_t last = 0;

	editor->frames.count = 0;
	for (size_t i = find_root(editor, frames); i < frames.count; i++) {
		struct pd_frame frame = frames.items[i];

		has_host &= frame.inlined;
		if (!keeps(editor, frame.symbol))
			continue;
		frame.inlined = has_host;
		has_host = true;
		PD_PUSH(editor->frames, frame);
		last = i;
	}
	return last;
}

static bool has_symbol_at_leaf(const struct editor *editor, pd_name symbol)
{
	const struct pd_frame *frame = &editor->frames.items[editor->frames.count - 1];

	while (frame->inlined && frame->symbol != symbol)
		frame--;
	return frame->symbol == symbol;
}

/* Totals hold keys such as symoff as name=value, which no longer fit a sample that has moved. */
static void forget_own_place(struct editor *editor)
{
	struct pd_sample *sample = &editor->edited.sample;
	struct pd_extra extra;

	if (!sample->is_total || !sample->extras.length)
		return;
	editor->extras.length = 0;
	for (struct pd_text rest = sample->extras; pd_take_extra(&rest, &extra);) {
		if (pd_builtin_field_named(extra.name)->needs & PD_NEED_PLACES)
			continue;
		pd_put_repeated(&editor->extras, '\t', !!editor->extras.length);
		pd_put(&editor->extras, extra.name.bytes,
		       extra.name.length + 1 + extra.value.length);
	}
	pd_buf_room(&editor->extras, PD_SLACK);
	sample->extras = pd_buf_text(&editor->extras);
}

/* The innermost frame that is left, which was at `last`, becomes the sample's own. */
static void move_sample(struct editor *editor, struct pd_frames frames, size_t last)
{
	struct pd_sample *sample = &editor->edited.sample;
	struct pd_frame *leaf = &editor->frames.items[editor->frames.count - 1];
	bool has_addresses = pd_stack_has_addresses(&sample->stack);

	/*
	 * A caller's address lies after its call, perhaps on the next line or in the next function.
	 */
	if (has_addresses && leaf->ip && pd_is_caller(frames, last))
		for (size_t i = editor->frames.count; i--;) {
			editor->frames.items[i].ip--;
			if (!editor->frames.items[i].inlined)
				break;
		}
	pd_set_own_frame(sample, *leaf);
	forget_own_place(editor);
	sample->has_ip = has_addresses && (sample->has_ip || leaf->ip);
}

static struct pd_record *edit(struct editor *editor, struct pd_record *record)
{
	struct pd_sample *sample = &editor->edited.sample;
	struct pd_frame spare;
	struct pd_frames frames = pd_shown_frames(&record->sample, &spare);
	size_t last = copy_kept(editor, frames);

	if (editor->frames.count == frames.count)
		return record;
	editor->edited = pd_record_to_edit(record);
	if (!editor->frames.count) {
		spare = pd_own_frame(sample);
		spare.symbol = spare.path = editor->nothing_left;
		spare.srcline = pd_stack_has_lines(&sample->stack) ? PD_UNKNOWN : PD_NONE;
		PD_PUSH(editor->frames, spare);
		pd_set_own_frame(sample, spare);
		forget_own_place(editor);
		sample->srcline = record->sample.srcline ? PD_UNKNOWN : PD_NONE;
	} else if (last + 1 < frames.count) {
		move_sample(editor, frames, last);
	} else if (frames.items[last].inlined && !has_symbol_at_leaf(editor, sample->symbol)) {
		sample->symbol = frames.items[last].symbol; /* it has lost the function around it */
	}
	if (pd_stack_has_names(&sample->stack))
		pd_stack_set(&sample->stack, editor->frames.items, editor->frames.count,
			     sample->stack.state);
	return &editor->edited;
}

static void say_findings(const struct editor *editor)
{
	const struct pd_choice *choices[] = { editor->root_at, editor->keep, editor->drop };

	if (editor->nameless)
		pd_say(editor->diag, PD_LOSS,
		       "%" PRIu64 " of %" PRIu64
		       " samples have no stack and no symbol, and were not edited",
		       editor->nameless, editor->samples);
	for (size_t i = 0; i < PD_COUNT(choices); i++)
		if (choices[i] && editor->nameless < editor->samples)
			pd_choice_say_unmatched(choices[i], PD_WARNING);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct editor *editor = (struct editor *)stage;
	struct pd_record *record = stage->earlier->next(stage->earlier);

	if (!record && !editor->diag->failed)
		say_findings(editor);
	if (!record || record->kind != PD_SAMPLE)
		return record;
	editor->samples += record->sample.count;
	if (record->sample.symbol || pd_stack_has_names(&record->sample.stack))
		return edit(editor, record);
	editor->nameless += record->sample.count;
	return record;
}

static void release(struct pd_stage *stage)
{
	struct editor *editor = (struct editor *)stage;

	pd_choice_cleanup(&editor->root_at);
	pd_choice_cleanup(&editor->keep);
	pd_choice_cleanup(&editor->drop);
	free(editor->frames.items);
	pd_buf_release(&editor->extras);
}

struct pd_stage *pd_editor_new(const struct pd_edit_options *options, struct pd_names *names,
			       struct pd_diag *diag)
{
	if (!pd_edits_stacks(options))
		return NULL;
	struct editor *editor = PD_NEW(editor);
	PD_AUTO(pd_stage) stage = &editor->stage;

	*editor = (struct editor){
		.stage = { .next = next, .release = release, .needs = PD_NEED_NAMES },

		.nothing_left = pd_intern(names, PD_TEXT(PD_OTHER)),
		.diag = diag
	};
	if (!pd_choice_new(&editor->root_at, PD_CHOOSE_NAMES, "--root-at", &options->root_at, true,
			   names, diag) ||
	    !pd_choice_new(&editor->keep, PD_CHOOSE_NAMES, "--keep-frames", &options->keep, true,
			   names, diag) ||
	    !pd_choice_new(&editor->drop, PD_CHOOSE_NAMES, "--drop-frames", &options->drop, true,
			   names, diag))
		return NULL;
	return PD_MOVE(stage);
}
