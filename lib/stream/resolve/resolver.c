#include "stream/resolve/resolver.h"

#include "stream/resolve/completion.h"
#include "stream/resolve/late_options.h"
#include "stream/resolve/placer.h"
#include "stream/resolve/postponer.h"
#include "stream/resolve/resolving_lane.h"

#include <malloc.h>

struct pd_resolver {
	struct pd_stage stage;
	unsigned needs;
	bool wants_symbol_alone, wants_names_alone, wants_paths_alone;
	uint32_t sweeps; /* of the machine, as far as they have been heeded */
	struct pd_lookup lookup;
	struct pd_unresolved unresolved;
	struct pd_placer placer;
	struct pd_already_resolved already_resolved;
	struct pd_postponer *postponer; /* or NULL */
	/* What was at hand for each sample of the last bunch. */
	uint64_t bunch_serial;
	struct pd_address_name bunch_names[PD_LARGEST_BUNCH];
	struct pd_diag *diag;
};

static inline bool has_all_paths(const struct pd_sample *sample)
{
	return sample->comm && sample->path && !sample->stack.depth && !sample->stack.chain.length;
}

/* A line that is completed is then written, so this fetches each symbol's spelling too. */
static __attribute__((noinline)) void recall_for_bunch(struct pd_resolver *resolver,
						       const struct pd_bunch *bunch)
{
	struct pd_address_name *found = resolver->bunch_names;
	const struct pd_names *names = resolver->lookup.names;
	size_t count = bunch->count;
	pd_name comm;

	resolver->bunch_serial = bunch->serial;
	for (size_t i = 0; i < count; i++) {
		found[i] = pd_recall_hit(&resolver->lookup, &bunch->records[i], &comm);
		__builtin_prefetch(&names->spellings.items[found[i].symbol]);
	}
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(pd_name_field(names, found[i].symbol).bytes);
}

static inline struct pd_address_name recall_name(struct pd_resolver *resolver,
						 const struct pd_record *record)
{
	const struct pd_bunch *bunch = record->bunch;
	size_t place =
		bunch ? ((uintptr_t)record - (uintptr_t)bunch->records) / sizeof(*record) : 0;
	pd_name comm;

	if (bunch && place < bunch->count) { /* and not a copy */
		if (PD_UNLIKELY(bunch->serial != resolver->bunch_serial))
			recall_for_bunch(resolver, bunch);
		if (PD_LIKELY(resolver->bunch_names[place].symbol))
			return resolver->bunch_names[place];
	}
	return pd_recall_hit(&resolver->lookup, record, &comm);
}

/* The same as pd_complete, for a line with no stack whose symbol, if it has none, is at hand. */
static inline bool recall_for_line(struct pd_resolver *resolver, struct pd_record *record)
{
	struct pd_sample *sample = &record->sample;

	if (!has_all_paths(sample) || sample->stack.user.abi || !sample->has_ip ||
	    sample->symbol == PD_UNKNOWN)
		return false;
	if (sample->symbol) {
		resolver->already_resolved.samples += sample->count;
		return true;
	}
	struct pd_address_name name = recall_name(resolver, record);

	if (!name.symbol || name.path != sample->path)
		return false;
	sample->symbol = name.symbol;
	record->line = NULL;
	return true;
}

/* Completes the sample, if that takes next to no work. */
static inline bool resolve_at_once(struct pd_resolver *resolver, struct pd_record *record)
{
	resolver->lookup.record = record; /* for pd_resolver_scope */
	resolver->lookup.thread = NULL;
	if (record->line && resolver->wants_names_alone)
		return recall_for_line(resolver, record);
	if (resolver->wants_symbol_alone)
		return pd_is_as_recorded(record) && pd_recall_symbol(&resolver->lookup, record);
	return resolver->wants_paths_alone &&
	       (pd_is_as_recorded(record) ? pd_recall_path(&resolver->lookup, record)
					  : has_all_paths(&record->sample));
}

static __attribute__((noinline)) bool resolve(struct pd_resolver *resolver,
					      struct pd_record *record)
{
	struct pd_lookup *lookup = &resolver->lookup;
	struct pd_sample *sample = &record->sample;
	bool came_resolved = sample->symbol || pd_stack_has_names(&sample->stack);

	lookup->record = record;
	lookup->thread = NULL;
	pd_unresolved_next_sample(&resolver->unresolved, sample->count);
	if (came_resolved && (resolver->needs & PD_NEED_NAMES))
		pd_late_options_note(&resolver->already_resolved, lookup);
	return pd_complete(lookup, resolver->needs, came_resolved);
}

/* A sink that keeps stacks, and cannot ask about places, has no more use for the files either. */
static void make_room_for_output(struct pd_resolver *resolver)
{
	const unsigned heavy = PD_NEED_KEPT_STACKS | PD_NEED_DEBUG_INFO;
	struct pd_locator *locator = &resolver->lookup.locator;

	if ((resolver->needs & (heavy | PD_NEED_PLACES)) == heavy) {
		pd_locator_release(locator);
		*locator = (struct pd_locator){ 0 };
		malloc_trim(0); /* the output takes large blocks, which small holes cannot serve */
	} else {
		pd_locator_empty_caches(locator);
	}
}

/* `record` is NULL at the end. */
PD_INLINE struct pd_record *take(struct pd_resolver *resolver, struct pd_record *record)
{
	struct pd_lookup *lookup = &resolver->lookup;

	if (PD_UNLIKELY(!record)) {
		if (resolver->diag->failed)
			return NULL;
		pd_unresolved_report(lookup->unresolved, lookup->options->strict, lookup->names,
				     resolver->diag);
		pd_late_options_report(&resolver->already_resolved, lookup, resolver->needs,
				       resolver->diag);
		make_room_for_output(resolver);
	} else if (PD_LIKELY(record->kind == PD_SAMPLE)) {
		if (resolve_at_once(resolver, record))
			resolver->unresolved.samples += record->sample.count;
		else if (resolve(resolver, record))
			record->line = NULL;
	} else {
		resolver->bunch_serial = 0; /* another reader counts anew */
		if (record->kind != PD_MMAP)
			pd_lookup_set_machine(lookup, record->input->machine);
		if (record->kind == PD_MMAP && resolver->sweeps != lookup->names->sweeps)
			pd_unresolved_sweep(lookup->unresolved, &lookup->locator,
					    pd_machine_files(lookup->machine), lookup->names);
		resolver->sweeps = lookup->names->sweeps;
		if (record->kind == PD_START)
			pd_locator_start(&lookup->locator, pd_machine_origin(lookup->machine));
		else if (record->kind == PD_MMAP)
			pd_locator_note_mmap(&lookup->locator, record);
		else if (record->kind == PD_EXIT)
			pd_locator_note_exit(&lookup->locator, record);
	}
	return record;
}

static struct pd_record *next(struct pd_stage *stage)
{
	return take((struct pd_resolver *)stage, stage->earlier->next(stage->earlier));
}

static struct pd_record *next_unless_postponed(struct pd_stage *stage)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;

	return take(resolver, pd_postponer_next(resolver->postponer, stage->earlier));
}

pd_next_record *pd_resolver_short_cut(struct pd_stage *stage, struct pd_sink *sink)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;

	if (!sink->put_sum || !resolver->wants_symbol_alone || resolver->needs & PD_NEED_RETRY)
		return NULL;
	resolver->postponer = pd_postponer_new(&resolver->lookup, sink);
	return next_unless_postponed;
}

bool pd_resolver_is_behind(const struct pd_stage *stage)
{
	return pd_postponer_is_behind(((const struct pd_resolver *)stage)->postponer);
}

static struct pd_record *next_with_places(struct pd_stage *stage)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;
	struct pd_record *record = next(stage);

	if (!record || record->kind != PD_SAMPLE)
		return record;
	record->places = &resolver->placer.places;
	if (resolver->needs & PD_NEED_FRAME_LINES &&
	    pd_placer_add_lines(&resolver->placer, resolver->needs & PD_NEED_RETRY))
		record->line = NULL;
	return record;
}

static void release(struct pd_stage *stage)
{
	struct pd_lookup *lookup = &((struct pd_resolver *)stage)->lookup;

	pd_placer_release(&((struct pd_resolver *)stage)->placer);
	pd_postponer_cleanup(&((struct pd_resolver *)stage)->postponer);
	pd_locator_release(&lookup->locator);
	free(lookup->unresolved->files.items);
	pd_lookup_release_scratch(lookup);
}

static struct pd_lane *new_lane(struct pd_stage *stage)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;

	return pd_resolving_lane_new(&resolver->lookup, resolver->needs);
}

struct pd_stage *pd_resolver_new(const struct pd_symbol_options *options, unsigned needs,
				 struct pd_names *names, struct pd_diag *diag)
{
	struct pd_resolver *resolver = PD_NEW(pd_resolver);
	PD_AUTO(pd_stage) stage = &resolver->stage;

	*resolver = (struct pd_resolver){
		.stage = { .next = needs & (PD_NEED_PLACES | PD_NEED_FRAME_LINES) ? next_with_places
										  : next,
			   .release = release,
			   .new_lane = needs & (PD_NEED_TRACE | PD_NEED_FRAME_LINES) ? NULL
										     : new_lane },
		.needs = needs | (needs & PD_NEED_LINE ? PD_NEED_FRAMES : 0),
		.wants_symbol_alone = (needs & PD_NEED_LOOKUPS) == PD_NEED_SYMBOL,
		.wants_names_alone = pd_needs_names_alone(needs),
		.wants_paths_alone = pd_needs_paths_alone(needs),
		.lookup = { .unresolved = &resolver->unresolved,
			    .options = options,
			    .names = names },
		.diag = diag,
	};
	pd_placer_init(&resolver->placer, &resolver->lookup);
	if (!pd_locator_init(&resolver->lookup.locator, options, !(needs & PD_NEED_NAMES), names,
			     diag))
		return NULL;
	return PD_MOVE(stage);
}

struct pd_locator *pd_resolver_lend_locator(struct pd_stage *stage)
{
	return &((struct pd_resolver *)stage)->lookup.locator;
}

struct pd_scope pd_resolver_scope(struct pd_stage *stage, enum pd_mode mode, uint64_t address)
{
	return pd_lookup_scope(&((struct pd_resolver *)stage)->lookup, mode, address);
}
