#include "stream/resolve/state.h"

#include <inttypes.h>

void pd_earlier_note(struct pd_resolver *resolver, const struct pd_sample *sample)
{
	struct pd_earlier *earlier = &resolver->earlier;
	size_t depth = 0;

	earlier->samples += sample->count;
	if (!resolver->options->inline_calls && !resolver->options->max_stack)
		return;
	for (size_t i = 0; i < sample->stack.depth; i++)
		depth += !sample->stack.frames[i].inlined;
	earlier->had_inlined |= depth < sample->stack.depth;
	earlier->deepest = PD_MAX(earlier->deepest, depth);
}

static void list_if(struct pd_buf *list, bool is_late, const char *option)
{
	if (is_late)
		pd_putf(list, "%s%s", list->length ? ", " : "", option);
}

void pd_earlier_report(const struct pd_resolver *resolver)
{
	const struct pd_symbol_options *options = resolver->options;
	const struct pd_earlier *earlier = &resolver->earlier;
	PD_LOCAL(pd_buf) late = { 0 };

	if (!earlier->samples)
		return;
	/* Files are still sought for source lines, and for names that are tried again. */
	if (!(resolver->needs & (PD_NEED_SRCLINE | PD_NEED_RETRY)) || !resolver->gaps.files.count) {
		list_if(&late, options->buildid_dir, "--buildid-dir");
		list_if(&late, options->symfs, "--symfs");
		list_if(&late, options->kallsyms, "--kallsyms");
		list_if(&late, options->vmlinux, "--vmlinux");
		list_if(&late, options->debuginfod, "--debuginfod");
	}
	list_if(&late, options->inline_calls && earlier->deepest && !earlier->had_inlined,
		"--inline");
	list_if(&late, options->no_demangle, "--no-demangle");
	list_if(&late, options->max_stack && earlier->deepest > options->max_stack, "--max-stack");
	list_if(&late, options->strict, "--strict");
	if (late.length)
		pd_say(resolver->diag, PD_WARNING,
		       "%s came too late for %" PRIu64 " of %" PRIu64
		       " samples, which were already "
		       "resolved; give symbol options to the first command that resolves",
		       pd_buf_string(&late), earlier->samples, resolver->gaps.samples);
}
