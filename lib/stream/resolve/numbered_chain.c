/*
 * Callers' numbers are kept by their addresses. A program has far more sampled instructions than
 * calls, so those are kept by function and area. Both tables then stay in the CPU's cache. The
 * place where a program entered the kernel is kept among the hits, but by its address.
 */
#include "stream/resolve/numbered_chain.h"

#include "base/cursor.h"

enum {
	FEWEST_BITS = 12,
	MOST_BITS = 15,
	SLOTS_IN_LINE = 4,
	CONTEXT_BITS = 10,
	SYMBOL_BITS = 22, /* in the key of an area, which leaves room for addresses of 50 bits */
};

enum frame_kind {
	OWN_FRAME,
	ENTERED_KERNEL, /* the innermost user frame of a sample in the kernel */
	CALLER,
};

/* All but the address that a number depends on. */
struct pd_frame_context {
	uint32_t version;
	pd_name event, comm;
	uint32_t tag; /* stands for the three, and is even; 0: the slot is free */
};

struct pd_numbered_address {
	uint64_t key; /* from key_of_area for a sample's own frame, else the address */
	uint32_t tag, number;
};

void pd_chain_numberer_release(struct pd_chain_numberer *numberer)
{
	free(numberer->callers.slots);
	free(numberer->hits.slots);
	free(numberer->contexts);
	free(numberer->room.items);
	*numberer = (struct pd_chain_numberer){ 0 };
}

static void make_room(struct pd_numbered_addresses *table)
{
	if (table->slots &&
	    (table->bits == MOST_BITS || 2 * table->added < (size_t)1 << table->bits))
		return;
	unsigned bits = table->slots ? table->bits + 1 : FEWEST_BITS;

	free(table->slots);
	*table = (struct pd_numbered_addresses){ pd_alloc_apart(sizeof(*table->slots) << bits),
						 .bits = bits };
}

void pd_chain_numberer_start(struct pd_chain_numberer *numberer, const struct pd_lookup *lookup,
			     enum pd_numbering numbering)
{
	if (numbering == PD_NUMBERS_ARE_SYMBOLS) /* the page cache has those */
		return;
	if (numberer->last_tag > UINT32_MAX / 2)
		pd_chain_numberer_release(numberer);
	make_room(&numberer->callers);
	make_room(&numberer->hits);
	if (numberer->contexts && numberer->era == lookup->locator.pages.era)
		return;
	numberer->era = lookup->locator.pages.era;
	free(numberer->contexts);
	numberer->contexts = pd_alloc_apart(sizeof(*numberer->contexts) << CONTEXT_BITS);
}

static inline uint32_t tag_of(struct pd_chain_numberer *numberer, struct pd_frame_context wanted)
{
	uint64_t key =
		wanted.version + ((uint64_t)wanted.comm << 16) + ((uint64_t)wanted.event << 32);
	struct pd_frame_context *known =
		&numberer->contexts[key * PD_SCATTER >> (64 - CONTEXT_BITS)];

	if (PD_UNLIKELY(!known->tag || known->version != wanted.version ||
			known->event != wanted.event || known->comm != wanted.comm)) {
		*known = wanted;
		known->tag = numberer->last_tag += 2;
	}
	return known->tag;
}

/* The first of two slots, which share a cache line. */
static inline struct pd_numbered_address *home_of(struct pd_numbered_addresses table, uint64_t key,
						  uint32_t tag)
{
	uint64_t hash = (key + ((uint64_t)tag << 32)) * PD_SCATTER_CODE;

	return &table.slots[hash >> (65 - table.bits) << 1];
}

/* The entries that are left of a chain, and where the last number was written, backwards. */
struct walk {
	const char *entry, *end;
	uint32_t *out;
};

static inline bool is_at_mark(const struct walk *walk)
{
	return walk->entry == walk->end || PD_LOAD(uint64_t, walk->entry) >= PD_FIRST_CONTEXT_MARK;
}

/* Context marks stop these two, as they lie in the last page, which no mapping can cover. */
static __attribute__((noinline)) void
recall_numbers(struct walk *walk, const struct pd_numbered_addresses *table, uint32_t tag)
{
	struct pd_numbered_addresses callers = *table;
	const char *entry = walk->entry, *end = walk->end;
	uint32_t *out = walk->out;

	for (uint64_t ip; entry < end; entry += sizeof(ip)) {
		const struct pd_numbered_address *slot =
			home_of(callers, ip = PD_LOAD(uint64_t, entry), tag);

		slot += slot->key != ip;
		if (PD_UNLIKELY(slot->key != ip || slot->tag != tag))
			break;
		*--out = slot->number;
	}
	*walk = (struct walk){ entry, end, out };
}

static __attribute__((noinline)) void
recall_symbols(struct walk *walk, const struct pd_page_cache *pages, const struct pd_space *space)
{
	struct pd_page_recaller recaller = pd_page_recaller_for(pages, space);
	const char *entry = walk->entry, *end = walk->end;
	uint32_t *out = walk->out;

	for (pd_name symbol; entry < end && (symbol = pd_page_recall(&recaller, PD_PAGE_NAMES,
								     PD_LOAD(uint64_t, entry) - 1));
	     entry += sizeof(uint64_t))
		*--out = symbol;
	*walk = (struct walk){ entry, end, out };
}

/* Its slot or a free one, among the four in its home's cache line. Failing both, its home. */
static inline struct pd_numbered_address *slot_near(const struct pd_numbered_addresses *addresses,
						    struct pd_numbered_address address)
{
	struct pd_numbered_address *table = addresses->slots;
	size_t home = home_of(*addresses, address.key, address.tag) - table;

	for (size_t i = 0; i < SLOTS_IN_LINE; i++) {
		struct pd_numbered_address *slot = &table[home ^ i];

		if (!slot->tag || (slot->key == address.key && slot->tag == address.tag))
			return slot;
	}
	table[home + 1] = table[home];
	table[home].tag = 0;
	return &table[home];
}

/* 0 if it has none yet. The page cache has only names that bring no warning. */
static uint32_t number_slowly(struct pd_numbered_addresses *table, struct pd_lookup *lookup,
			      struct pd_lane *sink, const struct pd_space *space,
			      struct pd_numbered_address address, struct pd_frame frame,
			      enum frame_kind kind)
{
	bool is_caller = kind == CALLER;
	struct pd_numbered_address *slot = slot_near(table, address);

	if (slot->tag)
		return slot->number;
	struct pd_address_name name = pd_cached_name(&lookup->locator, space, frame.ip - is_caller);

	if (!name.symbol)
		return 0;
	frame.symbol = name.symbol;
	frame.path = name.path;
	struct pd_frame_number number = sink->number_frame(sink, lookup->record, &frame, is_caller);

	if (number.value && (kind != OWN_FRAME || (number.holds_for_area && address.key))) {
		*slot = (struct pd_numbered_address){ address.key, address.tag, number.value };
		table->added++;
	}
	return number.value;
}

/*
 * 0 if the two do not fit. Addresses in the kernel count as negative. It needs no path, as an area
 * lies within a page, and so within one mapping.
 */
static inline uint64_t key_of_area(uint64_t ip, pd_name symbol)
{
	int64_t area = (int64_t)(ip - ip % PD_AREA_SIZE) / PD_AREA_SIZE, key;

	if (symbol >> SYMBOL_BITS || __builtin_mul_overflow(area, 1 << SYMBOL_BITS, &key))
		return 0;
	return key | symbol;
}

/* Numbers the frames between two context marks. The first of them is no caller. */
PD_INLINE bool number_frames(struct pd_chain_numberer *numberer, struct pd_lookup *lookup,
			     struct pd_lane *sink, enum pd_mode mode, struct walk *walk)
{
	const struct pd_sample *sample = &lookup->record->sample;
	uint64_t ip = PD_LOAD(uint64_t, walk->entry);
	const struct pd_space *space = pd_lookup_scope(lookup, mode, ip).space;
	struct pd_frame_context context = { .version = space->version };

	if (sink->numbering == PD_NUMBERS_BY_EVENT_AND_COMM)
		context = (struct pd_frame_context){ space->version, sample->event,
						     .comm = sample->comm };
	uint32_t tag = tag_of(numberer, context), *first = --walk->out;
	bool is_own = mode == sample->mode;
	uint64_t key =
		is_own ? key_of_area(ip, pd_cached_name(&lookup->locator, space, ip).symbol) : ip;
	uint32_t hit_tag = tag + !is_own; /* keeps the two kinds of key apart */
	const struct pd_numbered_address *hit = home_of(numberer->hits, key, hit_tag);

	__builtin_prefetch(hit);
	for (;;) {
		walk->entry += sizeof(ip);
		recall_numbers(walk, &numberer->callers, tag);
		if (is_at_mark(walk))
			break;
		struct pd_numbered_address caller = { PD_LOAD(uint64_t, walk->entry), .tag = tag };

		if (!(*--walk->out =
			      number_slowly(&numberer->callers, lookup, sink, space, caller,
					    (struct pd_frame){ caller.key, .mode = mode }, CALLER)))
			return false;
	}
	hit += hit->key != key;
	*first = PD_LIKELY(hit->key == key && hit->tag == hit_tag)
			 ? hit->number
			 : number_slowly(&numberer->hits, lookup, sink, space,
					 (struct pd_numbered_address){ key, .tag = hit_tag },
					 (struct pd_frame){ ip, .mode = mode },
					 is_own ? OWN_FRAME : ENTERED_KERNEL);
	return *first;
}

/* The same where the numbers are symbols. The sample itself is named too. */
PD_INLINE bool name_frames(struct pd_lookup *lookup, enum pd_mode mode, struct walk *walk)
{
	struct pd_sample *sample = &lookup->record->sample;
	uint64_t ip = PD_LOAD(uint64_t, walk->entry);
	const struct pd_space *space = pd_lookup_scope(lookup, mode, ip).space;
	uint32_t *first = --walk->out;
	struct pd_address_name name = pd_cached_name(&lookup->locator, space, ip);

	walk->entry += sizeof(ip);
	recall_symbols(walk, &lookup->locator.pages, space);
	if (mode == sample->mode && name.symbol) {
		sample->symbol = name.symbol;
		sample->path = name.path;
	}
	*first = name.symbol;
	return name.symbol && is_at_mark(walk);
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
	PD_RESERVE(numberer->room, (chain.length / word) + PD_SLACK / sizeof(uint32_t));
	uint32_t *last = numberer->room.items + chain.length / word;
	struct walk walk = { chain.bytes + word, chain.bytes + chain.length, last };

	while (sink->numbering == PD_NUMBERS_ARE_SYMBOLS
		       ? name_frames(lookup, mode, &walk)
		       : number_frames(numberer, lookup, sink, mode, &walk)) {
		if (walk.entry == walk.end) {
			numberer->numbers = (struct pd_frame_numbers){ walk.out, last - walk.out };
			return &numberer->numbers;
		}
		/* The usual mark is that between the kernel and the program that called it. */
		if (mode != PD_MODE_KERNEL || walk.entry + word == walk.end ||
		    PD_LOAD(uint64_t, walk.entry) != pd_context_of_mode(mode = PD_MODE_USER))
			break;
		walk.entry += word;
	}
	return NULL;
}
