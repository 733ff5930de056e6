/*
 * completion: gives a sample what it lacks, for the resolver and for its lanes alike.
 */
#pragma once

#include "stream/resolve/lookup.h"

enum {
	PD_NEED_LOOKUPS = PD_NEED_SYMBOL | PD_NEED_ANY_FRAMES | PD_NEED_SRCLINE | PD_NEED_LINE |
			  PD_NEED_PLACES | PD_NEED_TRACE | PD_NEED_FRAME_LINES
};

static inline bool pd_needs_names_alone(unsigned needs)
{
	return (needs & PD_NEED_LOOKUPS & ~(PD_NEED_ANY_FRAMES | PD_NEED_LINE)) == PD_NEED_SYMBOL;
}

static inline bool pd_needs_paths_alone(unsigned needs)
{
	return !(needs & PD_NEED_LOOKUPS & ~(PD_NEED_FRAMES | PD_NEED_LINE));
}

/* Completes the sample in hand. Returns whether it changed anything. */
bool pd_complete(struct pd_lookup *lookup, unsigned needs, bool came_resolved);

/*
 * For a sample as it was recorded: what the first caches hold. No path unless they have its page.
 */
PD_INLINE struct pd_address_name pd_recall_hit(struct pd_lookup *lookup,
					       const struct pd_record *record, pd_name *comm)
{
	const struct pd_thread *thread = *pd_recent_thread(lookup, record);
	const struct pd_sample *sample = &record->sample;

	if (PD_UNLIKELY(!pd_is_thread_of(thread, record) || !sample->has_ip))
		return (struct pd_address_name){ 0 };
	*comm = thread->comm;
	return pd_cached_name(&lookup->locator,
			      lookup->shared_spaces[sample->mode] ?: &thread->process->space,
			      sample->ip);
}

/* The default report's path. */
PD_INLINE bool pd_recall_symbol(struct pd_lookup *lookup, struct pd_record *record)
{
	pd_name comm = PD_NONE;
	struct pd_address_name name = pd_recall_hit(lookup, record, &comm);

	if (PD_UNLIKELY(!name.symbol))
		return false;
	record->sample.comm = comm;
	record->sample.path = name.path;
	record->sample.symbol = name.symbol;
	return true;
}

/* The same for a command that writes lines without names, and a sample with no call chain. */
PD_INLINE bool pd_recall_path(struct pd_lookup *lookup, struct pd_record *record)
{
	pd_name comm = PD_NONE;
	pd_name path = record->sample.stack.chain.length
			       ? PD_NONE
			       : pd_recall_hit(lookup, record, &comm).path;

	if (PD_UNLIKELY(!path))
		return false;
	record->sample.comm = comm;
	record->sample.path = path;
	return true;
}
