#include "stream/pump.h"

#include "stream/branch_samples.h"
#include "stream/lanes.h"
#include "stream/resolve/resolver.h"
#include "stream/waits/waits.h"

enum {
	NEED_SYMBOL_FILES = PD_NEED_NAMES | PD_NEED_SRCLINE | PD_NEED_TRACE | PD_NEED_PLACES
};

static void append(struct pd_stage **last, struct pd_stage *stage)
{
	if (!stage)
		return;
	stage->earlier = *last;
	*last = stage;
}

static bool has_symbol_options(const struct pd_symbol_options *options)
{
	return options->buildid_dir || options->symfs || options->kallsyms || options->vmlinux ||
	       options->debuginfod || options->inline_calls || options->no_demangle ||
	       options->strict || options->max_stack;
}

/* Returns the last stage. The chain is whole unless the diag has failed. */
static struct pd_stage *chain_for(const struct pd_stream_options *options, struct pd_sink *sink,
				  struct pd_names *names, struct pd_diag *diag)
{
	static const struct pd_symbol_options no_options;
	const struct pd_symbol_options *symbols = &options->inputs.symbols;
	struct pd_stage *selector = pd_selector_new(&options->select, names, diag);
	struct pd_stage *editor = pd_editor_new(&options->edit, names, diag);
	struct pd_stage *spans = pd_spans_new(&options->spans, symbols, names, diag);
	unsigned to_select = selector ? selector->needs : 0;
	unsigned needs = sink->needs | options->needs | to_select | (editor ? editor->needs : 0);

	if (spans)
		needs |= spans->needs | (has_symbol_options(symbols) ? PD_NEED_NAMES : 0);
	/* Samples that can be left out unnamed cost no look-up, and bring no warning. */
	bool selects_first =
		selector && !(to_select & NEED_SYMBOL_FILES) && needs & NEED_SYMBOL_FILES;

	/* All or nothing, as a later command's symbol options could not apply to half a sample. */
	if (to_select & NEED_SYMBOL_FILES && needs & (PD_NEED_LINE | PD_NEED_FRAMES))
		needs |= PD_NEED_NAMES;
	if (sink->is_stream && !(needs & PD_NEED_SYMBOL) && has_symbol_options(symbols) &&
	    !diag->failed)
		pd_say(diag, PD_WARNING,
		       "this command resolves no symbols, so the symbol options have no effect; "
		       "give them to the first command that resolves");
	/* A sample that goes to another event is written anew, from all its parts. */
	if (needs & PD_NEED_WAITS && needs & PD_NEED_LINE)
		needs |= PD_NEED_FRAMES;
	if (needs & (PD_NEED_SRCLINE | PD_NEED_FRAME_LINES | PD_NEED_INLINED) ||
	    (needs & PD_NEED_NAMED_FRAMES && symbols->inline_calls))
		needs |= PD_NEED_DEBUG_INFO;
	struct pd_stage *inputs = pd_inputs_new(&options->inputs, needs, names, diag),
			*last = inputs;

	/* What is worked out from a file's records is not in its digest. */
	if (selector)
		pd_selector_prepare(selector, last, &options->inputs,
				    !(needs & (PD_NEED_WAITS | PD_NEED_WALL)));
	append(&last, pd_wall_new(needs, names, diag));
	append(&last, pd_branch_samples_new(needs, names, diag));
	if (selects_first) {
		append(&last, pd_resolver_new(&no_options, to_select, names, diag));
		append(&last, PD_MOVE(selector));
	}
	bool only_adds_paths =
		last == inputs && !selector && !editor && !(needs & NEED_SYMBOL_FILES);

	sink->resolver = pd_resolver_new(symbols, needs, names, diag);
	append(&last, sink->resolver);
	append(&last, selector);
	append(&last, editor);
	append(&last, spans);
	if (spans && only_adds_paths)
		pd_spans_look_ahead(spans, inputs);
	return last;
}

static bool move_records(struct pd_stage *last, struct pd_sink *sink, struct pd_crew *crew)
{
	PD_AUTO(pd_lanes) lanes = pd_lanes_new(last, sink, crew);
	uint64_t rest = lanes ? PD_SAMPLES_BEFORE_LANES : UINT64_MAX, in_a_row = 0;
	pd_next_record *short_cut =
		last == sink->resolver ? pd_resolver_short_cut(last, sink) : NULL;

	for (const struct pd_record *record; (record = (short_cut ?: last->next)(last));) {
		in_a_row = record->kind == PD_SAMPLE ? in_a_row + 1 : 0;
		if (!sink->put(sink, record))
			return false;
		if (PD_LIKELY(in_a_row < rest) || (short_cut && pd_resolver_is_behind(last)))
			continue;
		if (!pd_lanes_run(lanes, &rest))
			return false;
		in_a_row = 0;
	}
	return true;
}

bool pd_pump(const struct pd_stream_options *options, struct pd_sink *sink, struct pd_names *names,
	     struct pd_diag *diag)
{
	PD_AUTO(pd_stage) last = chain_for(options, sink, names, diag);

	if (diag->failed)
		return false;
	names->may_pass = sink->lets_names_pass;
	return move_records(last, sink, options->inputs.crew) && !diag->failed &&
	       (!sink->finish || sink->finish(sink));
}
