#include "stream/pump.h"

#include "stream/resolve/resolver.h"

enum {
	MOST_STAGES = 8,
	NEED_SYMBOL_FILES = PD_NEED_NAMES | PD_NEED_SRCLINE,
};

struct chain {
	struct pd_stage *stages[MOST_STAGES];
	size_t count;
};

static void chain_release(struct chain *chain)
{
	while (chain->count)
		pd_stage_free(chain->stages[--chain->count]);
}

static struct pd_stage *last_of(const struct chain *chain)
{
	return chain->stages[chain->count - 1];
}

static bool append(struct chain *chain, struct pd_stage *stage)
{
	if (stage)
		chain->stages[chain->count++] = stage;
	return stage;
}

static bool has_symbol_options(const struct pd_symbol_options *options)
{
	return options->buildid_dir || options->symfs || options->kallsyms || options->vmlinux ||
	       options->debuginfod || options->inline_calls || options->no_demangle ||
	       options->strict || options->max_stack;
}

static bool build(struct chain *chain, const struct pd_stream_options *options,
		  const struct pd_sink *sink, struct pd_names *names, struct pd_diag *diag)
{
	static const struct pd_symbol_options no_options;
	const struct pd_symbol_options *symbols = &options->inputs.symbols;
	unsigned needs = sink->needs | options->needs |
			 (pd_edits_stacks(&options->edit) ? PD_NEED_NAMES : 0);
	PD_AUTO(pd_selection) selection = NULL;

	if (!pd_selection_new(&selection, &options->select, names, diag))
		return false;
	unsigned to_select = selection ? pd_selection_needs(selection) : 0;
	bool selects_first =
		selection && !(to_select & NEED_SYMBOL_FILES) && needs & NEED_SYMBOL_FILES;

	/* All or nothing, since a later command's symbol options could not apply to half a sample.
	 */
	if (to_select & NEED_SYMBOL_FILES && needs & (PD_NEED_LINE | PD_NEED_FRAMES))
		needs |= PD_NEED_NAMES;
	needs |= to_select;
	if (sink->is_stream && !(needs & PD_NEED_SYMBOL) && has_symbol_options(symbols))
		pd_say(diag, PD_WARNING,
		       "nothing is resolved here, so the symbol options have no effect; give them "
		       "to the first command that resolves");
	append(chain, pd_inputs_new(&options->inputs, needs, names, diag));
	/* Samples that can be left out unnamed cost no look-up, and bring no warning. */
	if (!append(chain, pd_resolver_new(last_of(chain), selects_first ? &no_options : symbols,
					   selects_first ? to_select : needs, names, diag)))
		return false;
	if (selection)
		append(chain, pd_select(last_of(chain), PD_MOVE(selection)));
	if (selects_first &&
	    !append(chain, pd_resolver_new(last_of(chain), symbols, needs, names, diag)))
		return false;
	return !pd_edits_stacks(&options->edit) ||
	       append(chain, pd_editor_new(last_of(chain), &options->edit, names, diag));
}

bool pd_pump(const struct pd_stream_options *options, struct pd_sink *sink, struct pd_names *names,
	     struct pd_diag *diag)
{
	PD_LOCAL(chain) chain = { 0 };
	const struct pd_record *record;

	if (!build(&chain, options, sink, names, diag))
		return false;
	for (struct pd_stage *last = last_of(&chain); (record = last->next(last));)
		if (!sink->put(sink, record))
			return false;
	return !diag->failed && (!sink->finish || sink->finish(sink));
}
