#include "stream/resolve/late_options.h"

#include <inttypes.h>

void pd_late_options_note(struct pd_already_resolved *seen, const struct pd_lookup *lookup)
{
	const struct pd_sample *sample = &lookup->record->sample;
	size_t depth = 0;

	/* Time with no stack had nothing to resolve. */
	if (!sample->has_ip && !sample->is_total && !sample->stack.depth)
		return;
	seen->samples += sample->count;
	if (!lookup->options->inline_calls && !lookup->options->max_stack)
		return;
	for (size_t i = 0; i < sample->stack.depth; i++)
		depth += !sample->stack.frames[i].inlined;
	seen->had_inlined |= depth < sample->stack.depth;
	seen->deepest = PD_MAX(seen->deepest, depth);
}

static void list_if(struct pd_buf *list, bool is_late, const char *option)
{
	if (is_late)
		pd_putf(list, "%s%s", list->length ? ", " : "", option);
}

void pd_late_options_report(const struct pd_already_resolved *seen, const struct pd_lookup *lookup,
			    unsigned needs, struct pd_diag *diag)
{
	const struct pd_symbol_options *options = lookup->options;
	PD_LOCAL(pd_buf) late = { 0 };

	if (!seen->samples)
		return;
	/* Files are still sought for source lines, and for names that are tried again. */
	if (!(needs & (PD_NEED_SRCLINE | PD_NEED_FRAME_LINES | PD_NEED_PLACES | PD_NEED_RETRY)) ||
	    !lookup->locator.files.count) {
		list_if(&late, options->buildid_dir, "--buildid-dir");
		list_if(&late, options->symfs, "--symfs");
		list_if(&late, options->kallsyms, "--kallsyms");
		list_if(&late, options->vmlinux, "--vmlinux");
		list_if(&late, options->debuginfod, "--debuginfod");
	}
	list_if(&late, options->inline_calls && seen->deepest && !seen->had_inlined, "--inline");
	list_if(&late, options->no_demangle, "--no-demangle");
	list_if(&late, options->max_stack && seen->deepest > options->max_stack, "--max-stack");
	list_if(&late, options->strict, "--strict");
	if (late.length)
		pd_say(diag, PD_WARNING,
		       "%s had no effect on %" PRIu64 " of %" PRIu64 " samples, which were "
		       "already resolved; give symbol options to the first command that resolves",
		       pd_buf_string(&late), seen->samples, lookup->unresolved->samples);
}
