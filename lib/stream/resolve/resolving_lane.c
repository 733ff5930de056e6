#include "stream/resolve/resolving_lane.h"

#include "stream/resolve/completion.h"
#include "stream/resolve/frames.h"
#include "stream/resolve/numbered_chain.h"
#include "stream/resolve/placer.h"

struct resolving_lane {
	struct pd_lane lane;
	const struct pd_lookup *original; /* the resolver's */
	unsigned needs;
	struct pd_lookup lookup;
	struct pd_placer placer;
	struct pd_chain_numberer numberer;
};

/* False if its thread is new. */
PD_INLINE bool begin_sample(struct resolving_lane *lane, struct pd_record *record)
{
	struct pd_lookup *lookup = &lane->lookup;
	const struct pd_thread **recent = pd_recent_thread(lookup, record);

	if (PD_UNLIKELY(!pd_is_thread_of(*recent, record)) &&
	    !(*recent = pd_machine_known_thread(lookup->machine, record->pid, record->tid)))
		return false;
	lookup->record = record;
	lookup->thread = *recent;
	lookup->locator.is_stumped = false;
	lookup->first_noted = lookup->noted.count;
	record->places = &lane->placer.places;
	return true;
}

PD_INLINE bool pass_on(struct resolving_lane *lane, struct pd_record *record)
{
	struct pd_lookup *lookup = &lane->lookup;

	if (PD_LIKELY(!lookup->locator.is_stumped &&
		      lane->lane.later->take(lane->lane.later, record)))
		return true;
	lookup->noted.count = lookup->first_noted;
	return false;
}

static __attribute__((noinline)) bool complete_and_pass_on(struct resolving_lane *lane,
							   struct pd_record *record)
{
	struct pd_lookup *lookup = &lane->lookup;

	if (pd_needs_names_alone(lane->needs) && lane->needs & PD_NEED_NAMED_FRAMES &&
	    pd_recall_symbol(lookup, record))
		pd_frames_find_names(lookup);
	else
		pd_complete(lookup, lane->needs, false);
	return pass_on(lane, record);
}

static __attribute__((noinline)) bool take_any_in_lane(struct pd_lane *base,
						       struct pd_record *record)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;

	return begin_sample(lane, record) && complete_and_pass_on(lane, record);
}

static bool take_symbol_in_lane(struct pd_lane *base, struct pd_record *record)
{
	if (PD_LIKELY(pd_recall_symbol(&((struct resolving_lane *)base)->lookup, record)))
		return base->later->take(base->later, record);
	return take_any_in_lane(base, record);
}

static bool take_path_in_lane(struct pd_lane *base, struct pd_record *record)
{
	if (PD_LIKELY(pd_recall_path(&((struct resolving_lane *)base)->lookup, record)))
		return base->later->take(base->later, record);
	return take_any_in_lane(base, record);
}

static bool take_chain_in_lane(struct pd_lane *base, struct pd_record *record)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;
	struct pd_lookup *lookup = &lane->lookup;
	struct pd_sample *sample = &record->sample;

	if (PD_UNLIKELY(!begin_sample(lane, record)))
		return false;
	if (sample->stack.user.abi && !pd_turn_copy_into_chain(lookup) &&
	    lookup->locator.is_stumped)
		return false;
	if (PD_UNLIKELY(sample->stack.user.abi || sample->stack.depth || !sample->has_ip))
		return complete_and_pass_on(lane, record);
	sample->comm = lookup->thread->comm;
	record->numbers = pd_number_chain(&lane->numberer, lookup, base->later);
	if (PD_UNLIKELY(!record->numbers))
		return complete_and_pass_on(lane, record);
	bool was_taken = pass_on(lane, record);

	record->numbers = NULL;
	return was_taken;
}

static void start_lane(struct pd_lane *base)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;
	const struct pd_symbol_options *options = lane->lookup.options;

	lane->lookup.locator = pd_locator_frozen(&lane->original->locator);
	lane->lookup.noted.count = 0;
	pd_lookup_set_machine(&lane->lookup, lane->original->machine);
	if (base->later->numbering && !options->max_stack && !options->inline_calls &&
	    (lane->needs & PD_NEED_LOOKUPS & ~PD_NEED_PLACES) == PD_NEED_NAMES) {
		base->take = take_chain_in_lane;
		pd_chain_numberer_start(&lane->numberer, &lane->lookup, base->later->numbering);
	}
}

static void settle_lane(struct pd_lane *base, uint64_t samples)
{
	struct resolving_lane *lane = (struct resolving_lane *)base;

	lane->lookup.unresolved->samples += samples;
	for (size_t i = 0; i < lane->lookup.noted.count; i++)
		lane->lookup.noted.items[i]->samples++;
}

static void release_lane(struct pd_lane *base)
{
	pd_lookup_release_scratch(&((struct resolving_lane *)base)->lookup);
	pd_chain_numberer_release(&((struct resolving_lane *)base)->numberer);
}

struct pd_lane *pd_resolving_lane_new(const struct pd_lookup *original, unsigned needs)
{
	struct resolving_lane *lane = PD_NEW_APART(resolving_lane);

	*lane = (struct resolving_lane){ .lane = { .start = start_lane,
						   .take = take_any_in_lane,
						   .settle = settle_lane,
						   .release = release_lane },
					 .original = original,
					 .needs = needs,
					 .lookup = { .unresolved = original->unresolved,
						     .options = original->options,
						     .names = original->names } };
	if ((needs & PD_NEED_LOOKUPS & ~PD_NEED_PLACES) == PD_NEED_SYMBOL)
		lane->lane.take = take_symbol_in_lane;
	else if (pd_needs_paths_alone(needs))
		lane->lane.take = take_path_in_lane;
	pd_placer_init(&lane->placer, &lane->lookup);
	return &lane->lane;
}
