#include "stream/resolve/resolver.h"

#include "format/perfdata/recording.h"
#include "stream/resolve/frames.h"
#include "stream/resolve/late_options.h"
#include "stream/resolve/numbered_chain.h"
#include "stream/resolve/placer.h"
#include "stream/resolve/postponer.h"

enum {
	NEED_LOOKUPS = PD_NEED_SYMBOL | PD_NEED_ANY_FRAMES | PD_NEED_SRCLINE | PD_NEED_LINE |
		       PD_NEED_PLACES | PD_NEED_TRACE | PD_NEED_FRAME_LINES
};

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
	struct pd_diag *diag;
};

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
	return (wants_srcline && pd_lookup_srcline(lookup, &scope)) || sample->path != path ||
	       sample->symbol != symbol;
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

/* Completes the sample in hand. Returns whether it changed anything. */
static inline bool complete(struct pd_lookup *lookup, unsigned needs, bool came_resolved)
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

/* For a sample as it was recorded: what the first caches hold. No path unless they have its page.
 */
static inline struct pd_address_name recall_name(struct pd_lookup *lookup,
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
static inline bool recall_symbol(struct pd_lookup *lookup, struct pd_record *record)
{
	pd_name comm = PD_NONE;
	struct pd_address_name name = recall_name(lookup, record, &comm);

	if (PD_UNLIKELY(!name.symbol))
		return false;
	record->sample.comm = comm;
	record->sample.path = name.path;
	record->sample.symbol = name.symbol;
	return true;
}

/* The same for a command that writes lines without names, and a sample with no call chain. */
static inline bool recall_path(struct pd_lookup *lookup, struct pd_record *record)
{
	pd_name comm = PD_NONE;
	pd_name path = record->sample.stack.chain.length ? PD_NONE
							 : recall_name(lookup, record, &comm).path;

	if (PD_UNLIKELY(!path))
		return false;
	record->sample.comm = comm;
	record->sample.path = path;
	return true;
}

static inline bool has_all_paths(const struct pd_sample *sample)
{
	return sample->comm && sample->path && !sample->stack.depth && !sample->stack.chain.length;
}

/* The same as `complete`, for a line with no stack whose symbol, if it has none, is at hand. */
static inline bool recall_for_line(struct pd_resolver *resolver, struct pd_record *record)
{
	struct pd_sample *sample = &record->sample;
	pd_name comm;

	if (!has_all_paths(sample) || sample->stack.user.abi || !sample->has_ip ||
	    sample->symbol == PD_UNKNOWN)
		return false;
	if (sample->symbol) {
		resolver->already_resolved.samples += sample->count;
		return true;
	}
	struct pd_address_name name = recall_name(&resolver->lookup, record, &comm);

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
		return pd_is_as_recorded(record) && recall_symbol(&resolver->lookup, record);
	return resolver->wants_paths_alone &&
	       (pd_is_as_recorded(record) ? recall_path(&resolver->lookup, record)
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
	return complete(lookup, resolver->needs, came_resolved);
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
	} else if (PD_LIKELY(record->kind == PD_SAMPLE)) {
		if (resolve_at_once(resolver, record))
			resolver->unresolved.samples += record->sample.count;
		else if (resolve(resolver, record))
			record->line = NULL;
	} else {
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

	if (!sink->takes_sums || !resolver->wants_symbol_alone || resolver->needs & PD_NEED_RETRY)
		return NULL;
	resolver->postponer = pd_postponer_new(&resolver->lookup, sink);
	return next_unless_postponed;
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

struct resolving_lane {
	struct pd_lane lane;
	struct pd_resolver *resolver;
	unsigned needs;
	struct pd_lookup lookup;
	struct pd_placer placer;
	struct pd_chain_numberer numberer;
};

static __attribute__((noinline)) bool take_any_in_lane(struct pd_lane *base,
						       struct pd_record *record)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;
	struct pd_lookup *lookup = &lane->lookup;
	const struct pd_thread **recent = pd_recent_thread(lookup, record);

	if (PD_UNLIKELY(!pd_is_thread_of(*recent, record)) &&
	    !(*recent = pd_machine_known_thread(lookup->machine, record->pid, record->tid)))
		return false;
	lookup->record = record;
	lookup->thread = *recent;
	lookup->locator.is_stumped = false;
	lookup->first_noted = lookup->noted.count;
	if (lane->resolver->wants_names_alone && lane->needs & PD_NEED_NAMED_FRAMES &&
	    recall_symbol(lookup, record))
		pd_frames_find_names(lookup);
	else
		complete(lookup, lane->needs, false);
	record->places = &lane->placer.places;
	if (PD_LIKELY(!lookup->locator.is_stumped && base->later->take(base->later, record)))
		return true;
	lookup->noted.count = lookup->first_noted;
	return false;
}

static bool take_symbol_in_lane(struct pd_lane *base, struct pd_record *record)
{
	if (PD_LIKELY(recall_symbol(&((struct resolving_lane *)base)->lookup, record)))
		return base->later->take(base->later, record);
	return take_any_in_lane(base, record);
}

static bool take_path_in_lane(struct pd_lane *base, struct pd_record *record)
{
	if (PD_LIKELY(recall_path(&((struct resolving_lane *)base)->lookup, record)))
		return base->later->take(base->later, record);
	return take_any_in_lane(base, record);
}

static bool take_chain_in_lane(struct pd_lane *base, struct pd_record *record)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;
	struct pd_lookup *lookup = &lane->lookup;
	struct pd_sample *sample = &record->sample;

	if (sample->stack.user.abi || sample->stack.depth || !recall_symbol(lookup, record))
		return take_any_in_lane(base, record);
	lookup->record = record;
	lookup->thread = *pd_recent_thread(lookup, record);
	record->places = &lane->placer.places;
	record->numbers = pd_number_chain(&lane->numberer, lookup, base->later);
	if (PD_UNLIKELY(!record->numbers))
		return take_any_in_lane(base, record);
	bool was_taken = base->later->take(base->later, record);

	record->numbers = NULL;
	return was_taken;
}

static void start_lane(struct pd_lane *base)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;
	const struct pd_symbol_options *options = lane->lookup.options;

	lane->lookup.locator = pd_locator_frozen(&lane->resolver->lookup.locator);
	lane->lookup.noted.count = 0;
	pd_lookup_set_machine(&lane->lookup, lane->resolver->lookup.machine);
	if (base->later->numbering && !options->max_stack && !options->inline_calls &&
	    (lane->needs & NEED_LOOKUPS & ~PD_NEED_PLACES) == PD_NEED_NAMES) {
		base->take = take_chain_in_lane;
		pd_chain_numberer_start(&lane->numberer, &lane->lookup);
	}
}

static void settle_lane(struct pd_lane *base, uint64_t samples)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;

	lane->resolver->unresolved.samples += samples;
	for (size_t i = 0; i < lane->lookup.noted.count; i++)
		lane->lookup.noted.items[i]->samples++;
}

static void release_lane(struct pd_lane *base)
{
	pd_lookup_release_scratch(&((struct resolving_lane *)base)->lookup);
	pd_chain_numberer_release(&((struct resolving_lane *)base)->numberer);
}

static struct pd_lane *new_lane(struct pd_stage *stage)
{
	struct pd_resolver *resolver = (struct pd_resolver *)stage;
	struct resolving_lane *lane = PD_NEW_APART(resolving_lane);

	*lane = (struct resolving_lane){ .lane = { .start = start_lane,
						   .take = (resolver->needs & NEED_LOOKUPS &
							    ~PD_NEED_PLACES) == PD_NEED_SYMBOL
								   ? take_symbol_in_lane
							   : resolver->wants_paths_alone
								   ? take_path_in_lane
								   : take_any_in_lane,
						   .settle = settle_lane,
						   .release = release_lane },
					 .resolver = resolver,
					 .needs = resolver->needs,
					 .lookup = { .unresolved = &resolver->unresolved,
						     .options = resolver->lookup.options,
						     .names = resolver->lookup.names } };
	pd_placer_init(&lane->placer, &lane->lookup);
	return &lane->lane;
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
		.wants_symbol_alone = (needs & NEED_LOOKUPS) == PD_NEED_SYMBOL,
		.wants_names_alone = (needs & NEED_LOOKUPS &
				      ~(PD_NEED_ANY_FRAMES | PD_NEED_LINE)) == PD_NEED_SYMBOL,
		.wants_paths_alone = !(needs & NEED_LOOKUPS & ~(PD_NEED_FRAMES | PD_NEED_LINE)),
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
