#include "base/keyset.h"

#include "base/map.h"

#ifndef __clang_analyzer__ /* which would walk all of xxHash */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

struct pd_keyset_slot {
	uint32_t hash;
	uint32_t ordinal; /* the key's number plus one; 0: the slot is free */
};

static inline struct pd_keyset_slot *probe(const struct pd_keyset *set, struct pd_text key,
					   uint32_t *hash)
{
	*hash = (uint32_t)XXH3_64bits_withSeed(key.bytes, key.length, set->seed);
	for (size_t i = *hash;; i++) {
		struct pd_keyset_slot *slot = &set->slots[i & (set->capacity - 1)];

		if (!slot->ordinal ||
		    (slot->hash == *hash && pd_text_equal(set->keys.items[slot->ordinal - 1], key)))
			return slot;
	}
}

static void grow(struct pd_keyset *set)
{
	size_t capacity = set->capacity ? 2 * set->capacity : 64;
	struct pd_keyset_slot *slots = pd_alloc(capacity, sizeof(*slots));

	if (set->keys.count >= PD_NO_KEY / 2)
		pd_out_of_memory();
	for (size_t old = 0; old < set->capacity; old++) {
		size_t i = set->slots[old].hash;

		if (!set->slots[old].ordinal)
			continue;
		while (slots[i & (capacity - 1)].ordinal)
			i++;
		slots[i & (capacity - 1)] = set->slots[old];
	}
	free(set->slots);
	set->slots = slots;
	set->capacity = capacity;
	set->seed = pd_hash_seed();
}

uint32_t pd_keyset_add(struct pd_keyset *set, const void *key, size_t size)
{
	uint32_t hash;

	if (PD_UNLIKELY(2 * set->keys.count >= set->capacity))
		grow(set);
	struct pd_keyset_slot *slot = probe(set, (struct pd_text){ key, size }, &hash);

	if (PD_UNLIKELY(!slot->ordinal)) {
		PD_PUSH(set->keys,
			(struct pd_text){ pd_arena_copy(&set->copies, key, size), size });
		*slot = (struct pd_keyset_slot){ hash, (uint32_t)set->keys.count };
	}
	return slot->ordinal - 1;
}

uint32_t pd_keyset_find(const struct pd_keyset *set, const void *key, size_t size)
{
	uint32_t hash;

	return set->capacity ? probe(set, (struct pd_text){ key, size }, &hash)->ordinal - 1
			     : PD_NO_KEY;
}

void pd_keyset_release(struct pd_keyset *set)
{
	free(set->keys.items);
	free(set->slots);
	pd_arena_release(&set->copies);
	*set = (struct pd_keyset){ 0 };
}
