/*
 * keyset: gives distinct byte strings the numbers 0, 1, 2... in the order they are first added.
 *
 * It keeps a copy of each key, which is aligned to 8, is followed by a NUL and never moves. Keep
 * data about a key in a vector, indexed by its number. Zero the padding of a struct that is used as
 * a key. A zeroed keyset is empty.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"

#define PD_NO_KEY UINT32_MAX

struct pd_keyset {
	PD_VEC(struct pd_text) keys;
	struct pd_keyset_slot *slots;
	size_t capacity;
	uint64_t seed;
	struct pd_arena copies;
};

uint32_t pd_keyset_add(struct pd_keyset *set, const void *key, size_t size);
/* Adds a few dozen keys at once, which is faster when the set no longer fits the CPU cache. */
void pd_keyset_add_many(struct pd_keyset *set, const struct pd_text *keys, size_t count,
			uint32_t *numbers);
uint32_t pd_keyset_find(const struct pd_keyset *set, const void *key, size_t size);
/*
 * For an owner that reuses numbers. The key must be new, and is borrowed until it is removed.
 * `number` is that of a removed key, or the next unused one.
 */
void pd_keyset_lend(struct pd_keyset *set, struct pd_text key, uint32_t number);
void pd_keyset_remove(struct pd_keyset *set, uint32_t number);
/* Frees what it can of the keys before that one. After it, the later keys can only be read. */
void pd_keyset_free_before(struct pd_keyset *set, uint32_t number);
/* Leaves the set empty and usable. */
void pd_keyset_release(struct pd_keyset *set);

/* Adds the text, and returns the set's copy of it. */
static inline struct pd_text pd_keyset_copy(struct pd_keyset *set, struct pd_text text)
{
	uint32_t number = pd_keyset_add(set, text.bytes, text.length);

	return set->keys.items[number];
}

PD_PREFETCHER pd_keyset_prefetch(const struct pd_keyset *set, uint32_t number)
{
	struct pd_text key = set->keys.items[number];

	__builtin_prefetch(key.bytes);
	__builtin_prefetch(key.bytes + key.length / 2);
	__builtin_prefetch(key.bytes + key.length);
}
