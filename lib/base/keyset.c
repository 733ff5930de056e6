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

static inline uint32_t hash_of(const struct pd_keyset *set, struct pd_text key)
{
	return (uint32_t)XXH3_64bits_withSeed(key.bytes, key.length, set->seed);
}

static inline struct pd_keyset_slot *probe(const struct pd_keyset *set, struct pd_text key,
					   uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct pd_keyset_slot *slot = &set->slots[i & (set->capacity - 1)];

		if (!slot->ordinal ||
		    (slot->hash == hash && pd_text_equal(set->keys.items[slot->ordinal - 1], key)))
			return slot;
	}
}

static inline bool lacks_room(const struct pd_keyset *set, size_t more)
{
	return set->keys.count + more > set->capacity / 8 * 5;
}

static void grow(struct pd_keyset *set)
{
	size_t capacity = set->capacity ? 2 * set->capacity : 64;
	struct pd_keyset_slot *slots = pd_alloc_apart(capacity * sizeof(*slots));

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

static inline uint32_t add(struct pd_keyset *set, struct pd_text key, uint32_t hash)
{
	struct pd_keyset_slot *slot = probe(set, key, hash);

	if (PD_UNLIKELY(!slot->ordinal)) {
		key.bytes = pd_arena_copy(&set->copies, key.bytes, key.length);
		PD_PUSH(set->keys, key);
		*slot = (struct pd_keyset_slot){ hash, (uint32_t)set->keys.count };
	}
	return slot->ordinal - 1;
}

uint32_t pd_keyset_add(struct pd_keyset *set, const void *key, size_t size)
{
	struct pd_text text = { key, size };

	if (PD_UNLIKELY(lacks_room(set, 1)))
		grow(set);
	return add(set, text, hash_of(set, text));
}

/* Each loop asks for the memory that the next will need, so that the misses overlap. */
void pd_keyset_add_many(struct pd_keyset *set, const struct pd_text *keys, size_t count,
			uint32_t *numbers)
{
	uint32_t *hashes = numbers;

	while (!set->capacity || lacks_room(set, count))
		grow(set);
	size_t mask = set->capacity - 1;

	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_of(set, keys[i]);
		__builtin_prefetch(&set->slots[hashes[i] & mask]);
	}
	for (size_t i = 0; i < count; i++) {
		struct pd_keyset_slot slot = set->slots[hashes[i] & mask];

		if (slot.ordinal)
			__builtin_prefetch(&set->keys.items[slot.ordinal - 1]);
	}
	for (size_t i = 0; i < count; i++) {
		struct pd_keyset_slot slot = set->slots[hashes[i] & mask];

		if (slot.ordinal && slot.hash == hashes[i])
			pd_keyset_prefetch(set, slot.ordinal - 1);
	}
	for (size_t i = 0; i < count; i++)
		numbers[i] = add(set, keys[i], hashes[i]);
}

uint32_t pd_keyset_find(const struct pd_keyset *set, const void *key, size_t size)
{
	struct pd_text text = { key, size };

	return set->capacity ? probe(set, text, hash_of(set, text))->ordinal - 1 : PD_NO_KEY;
}

void pd_keyset_lend(struct pd_keyset *set, struct pd_text key, uint32_t number)
{
	if (lacks_room(set, 1))
		grow(set);
	uint32_t hash = hash_of(set, key);

	*probe(set, key, hash) = (struct pd_keyset_slot){ hash, number + 1 };
	*PD_SLOT(set->keys, number) = key;
}

void pd_keyset_remove(struct pd_keyset *set, uint32_t number)
{
	struct pd_text key = set->keys.items[number];
	size_t mask = set->capacity - 1, hole = probe(set, key, hash_of(set, key)) - set->slots;

	/* Later keys move up, unless that would put them before their own place. */
	for (size_t at = (hole + 1) & mask; set->slots[at].ordinal; at = (at + 1) & mask) {
		if (((at - set->slots[at].hash) & mask) >= ((at - hole) & mask)) {
			set->slots[hole] = set->slots[at];
			hole = at;
		}
	}
	set->slots[hole].ordinal = 0;
	set->keys.items[number] = (struct pd_text){ 0 };
}

void pd_keyset_free_before(struct pd_keyset *set, uint32_t number)
{
	free(PD_MOVE(set->slots));
	pd_arena_free_before(&set->copies, set->keys.items[number].bytes);
}

void pd_keyset_release(struct pd_keyset *set)
{
	free(set->keys.items);
	free(set->slots);
	pd_arena_release(&set->copies);
	*set = (struct pd_keyset){ 0 };
}
