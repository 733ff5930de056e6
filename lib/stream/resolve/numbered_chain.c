/*
 * A program has far fewer calls than sampled instructions. So the numbers of callers are kept by
 * their addresses, in a table that stays in the CPU's cache.
 */
#include "stream/resolve/numbered_chain.h"

#include "base/cursor.h"

enum {
	CALLER_BITS = 15,
	CONTEXT_BITS = 10,
};

/* All but the address that a number depends on. */
struct pd_caller_context {
	uint32_t version;
	pd_name event, comm;
	uint32_t tag; /* stands for the three; 0: the slot is free */
};

struct pd_numbered_caller {
	uint64_t ip;
	uint32_t tag, number;
};

void pd_chain_numberer_release(struct pd_chain_numberer *numberer)
{
	free(numberer->callers);
	free(numberer->contexts);
	free(numberer->room.items);
	*numberer = (struct pd_chain_numberer){ 0 };
}

void pd_chain_numberer_start(struct pd_chain_numberer *numberer, const struct pd_lookup *lookup)
{
	if (numberer->last_tag > UINT32_MAX / 2)
		pd_chain_numberer_release(numberer);
	if (!numberer->callers)
		numberer->callers = pd_alloc_apart(sizeof(*numberer->callers) << CALLER_BITS);
	else if (numberer->era == lookup->locator.pages.era)
		return;
	numberer->era = lookup->locator.pages.era;
	free(numberer->contexts);
	numberer->contexts = pd_alloc_apart(sizeof(*numberer->contexts) << CONTEXT_BITS);
}

static inline uint32_t tag_of(struct pd_chain_numberer *numberer, struct pd_caller_context wanted)
{
	uint64_t key =
		wanted.version + ((uint64_t)wanted.comm << 16) + ((uint64_t)wanted.event << 32);
	struct pd_caller_context *known =
		&numberer->contexts[key * PD_SCATTER >> (64 - CONTEXT_BITS)];

	if (PD_UNLIKELY(!known->tag || known->version != wanted.version ||
			known->event != wanted.event || known->comm != wanted.comm)) {
		*known = wanted;
		known->tag = ++numberer->last_tag;
	}
	return known->tag;
}

/* The first of two slots, which share a cache line. */
static inline struct pd_numbered_caller *home_of(struct pd_numbered_caller *callers, uint64_t ip,
						 uint32_t tag)
{
	return &callers[(ip + ((uint64_t)tag << 32)) * PD_SCATTER >> (65 - CALLER_BITS) << 1];
}

/* The entries that are left of a chain, and where the last number was written, backwards. */
struct walk {
	const char *entry, *end;
	uint32_t *out;
};

/* Context marks stop these two, as they lie in the last page, which no mapping can cover. */
static __attribute__((noinline)) void
recall_numbers(struct walk *walk, struct pd_numbered_caller *callers, uint32_t tag)
{
	const char *entry = walk->entry, *end = walk->end;
	uint32_t *out = walk->out;

	for (uint64_t ip; entry < end; entry += sizeof(ip)) {
		const struct pd_numbered_caller *slot =
			home_of(callers, ip = PD_LOAD(uint64_t, entry), tag);

		slot += slot->ip != ip;
		if (PD_UNLIKELY(slot->ip != ip || slot->tag != tag))
			break;
		*--out = slot->number;
	}
	*walk = (struct walk){ entry, end, out };
}

static __attribute__((noinline)) void
recall_symbols(struct walk *walk, const struct pd_page_cache *pages, const struct pd_space *space)
{
	struct pd_name_recaller recaller = pd_name_recaller_for(pages, space);
	const char *entry = walk->entry, *end = walk->end;
	uint32_t *out = walk->out;

	for (pd_name symbol;
	     entry < end && (symbol = pd_recall_name(&recaller, PD_LOAD(uint64_t, entry) - 1));
	     entry += sizeof(uint64_t))
		*--out = symbol;
	*walk = (struct walk){ entry, end, out };
}

static void keep_caller(struct pd_numbered_caller *callers, struct pd_numbered_caller caller)
{
	struct pd_numbered_caller *home = home_of(callers, caller.ip, caller.tag);

	home[1] = home[0];
	home[0] = caller;
}

PD_INLINE uint32_t number_of(struct pd_lookup *lookup, struct pd_lane *sink, struct pd_frame frame,
			     bool is_caller)
{
	return sink->numbering == PD_NUMBERS_ARE_SYMBOLS
		       ? frame.symbol
		       : sink->number_frame(sink, lookup->record, &frame, is_caller);
}

/* The page cache has only names that bring no warning. */
static uint32_t number_anew(struct pd_lookup *lookup, struct pd_lane *sink,
			    const struct pd_space *space, struct pd_frame frame, bool is_caller)
{
	struct pd_address_name name = pd_cached_name(&lookup->locator, space, frame.ip - is_caller);

	frame.symbol = name.symbol;
	frame.path = name.path;
	return name.symbol ? number_of(lookup, sink, frame, is_caller) : 0;
}

/* Numbers the callers up to the next context mark. */
PD_INLINE bool number_callers(struct pd_chain_numberer *numberer, struct pd_lookup *lookup,
			      struct pd_lane *sink, const struct pd_space *space, enum pd_mode mode,
			      struct walk *walk)
{
	const struct pd_sample *sample = &lookup->record->sample;
	struct pd_caller_context context = { .version = space->version };

	if (sink->numbering == PD_NUMBERS_ARE_SYMBOLS) {
		recall_symbols(walk, &lookup->locator.pages, space);
		return walk->entry == walk->end ||
		       PD_LOAD(uint64_t, walk->entry) >= PD_FIRST_CONTEXT_MARK;
	}
	if (sink->numbering == PD_NUMBERS_BY_EVENT_AND_COMM)
		context = (struct pd_caller_context){ space->version, sample->event,
						      .comm = sample->comm };
	for (uint32_t tag = tag_of(numberer, context);; walk->entry += sizeof(uint64_t)) {
		recall_numbers(walk, numberer->callers, tag);
		if (walk->entry == walk->end ||
		    PD_LOAD(uint64_t, walk->entry) >= PD_FIRST_CONTEXT_MARK)
			return true;
		struct pd_frame frame = { PD_LOAD(uint64_t, walk->entry), .mode = mode };

		if (!(*--walk->out = number_anew(lookup, sink, space, frame, true)))
			return false;
		keep_caller(numberer->callers,
			    (struct pd_numbered_caller){ frame.ip, tag, *walk->out });
	}
}

const struct pd_frame_numbers *pd_number_chain(struct pd_chain_numberer *numberer,
					       struct pd_lookup *lookup, struct pd_lane *sink)
{
	const struct pd_sample *sample = &lookup->record->sample;
	struct pd_text chain = sample->stack.chain;
	enum pd_mode mode = sample->mode;
	const size_t word = sizeof(uint64_t);

	if (chain.length < 2 * word || PD_LOAD(uint64_t, chain.bytes) != pd_context_of_mode(mode) ||
	    PD_LOAD(uint64_t, chain.bytes + word) != sample->ip)
		return NULL;
	PD_RESERVE(numberer->room, chain.length / word);
	uint32_t *last = numberer->room.items + chain.length / word;
	struct walk walk = { chain.bytes + 2 * word, chain.bytes + chain.length, last - 1 };
	const struct pd_space *space = pd_lookup_scope(lookup, mode, sample->ip).space;

	if (!(*walk.out = number_of(lookup, sink, pd_own_frame(sample), false)))
		return NULL;
	while (number_callers(numberer, lookup, sink, space, mode, &walk)) {
		if (walk.entry == walk.end) {
			numberer->numbers = (struct pd_frame_numbers){ walk.out, last - walk.out };
			return &numberer->numbers;
		}
		/* The usual mark is that between the kernel and the program that called it. */
		if (mode != PD_MODE_KERNEL || walk.entry + word == walk.end ||
		    PD_LOAD(uint64_t, walk.entry) != pd_context_of_mode(mode = PD_MODE_USER))
			break;
		struct pd_frame frame = { PD_LOAD(uint64_t, walk.entry + word), .mode = mode };

		walk.entry += 2 * word;
		space = pd_lookup_scope(lookup, mode, frame.ip).space;
		if (!(*--walk.out = number_anew(lookup, sink, space, frame, false)))
			break;
	}
	return NULL;
}
