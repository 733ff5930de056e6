#include "stream/resolve/completion.h"

#include "format/perfdata/recording.h"
#include "stream/resolve/frames.h"

static bool is_wanted(unsigned needs, enum pd_needs need, pd_name value)
{
	return (needs & need) && (!value || (value == PD_UNKNOWN && (needs & PD_NEED_RETRY)));
}

static bool resolve_ip(struct pd_lookup *lookup, struct pd_sample *sample, unsigned needs)
{
	pd_name path = sample->path, symbol = sample->symbol;
	bool wants_symbol = is_wanted(needs, PD_NEED_SYMBOL, symbol);
	bool wants_srcline = is_wanted(needs, PD_NEED_SRCLINE, sample->srcline);

	if (path && !wants_symbol && !wants_srcline)
		return false;
	struct pd_scope scope = pd_lookup_scope(lookup, sample->mode, sample->ip);

	if (wants_symbol)
		sample->symbol = pd_lookup_name(lookup, &scope, sample->ip,
						symbol ? PD_RETRIED : PD_FIRST_TRY, &sample->path);
	else if (!path)
		sample->path = pd_path_at(&lookup->locator, &scope, sample->ip);
	return (wants_srcline && pd_lookup_srcline(lookup, &scope, needs)) ||
	       sample->path != path || sample->symbol != symbol;
}

static bool resolve_stack(struct pd_lookup *lookup, unsigned needs, bool came_resolved)
{
	if (!(needs & PD_NEED_NAMED_FRAMES))
		return pd_frames_find_paths(lookup,
					    (needs & PD_NEED_UNWOUND_FRAMES) && !came_resolved);
	if (!came_resolved)
		return pd_frames_find_names(lookup);
	return (needs & PD_NEED_RETRY) && pd_frames_retry(lookup);
}

/* The kernel gives -1 for a thread that is exiting. A sample made of a line had `-` there. */
static bool has_thread(const struct pd_record *record)
{
	return record->tid != PD_NO_ID || (record->binary && !record->binary->has_carried_names);
}

bool pd_complete(struct pd_lookup *lookup, unsigned needs, bool came_resolved)
{
	struct pd_sample *sample = &lookup->record->sample;
	bool changed = false;

	if (!sample->comm && !sample->is_total && has_thread(lookup->record)) {
		sample->comm = pd_lookup_thread(lookup)->comm;
		changed = true;
	}
	if (sample->has_ip)
		changed |= resolve_ip(lookup, sample, needs);
	if (needs & PD_NEED_ANY_FRAMES)
		changed |= resolve_stack(lookup, needs, came_resolved);
	if (PD_UNLIKELY(needs & PD_NEED_TRACE))
		changed |= pd_lookup_trace(lookup);
	return changed;
}
