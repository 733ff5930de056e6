/*
 * keyset: numbers distinct byte strings 0, 1, 2... in the order first seen. All zeros is empty.
 *
 * It keeps a copy of each key, aligned to 8 and followed by a NUL, that never moves. Keep what
 * belongs to a key in a vector under the same number. Zero the padding of a struct used as a key.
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
/* The same for a few dozen keys in turn, and faster once the set has outgrown the cache. */
void pd_keyset_add_many(struct pd_keyset *set, const struct pd_text *keys, size_t count,
			uint32_t *numbers);
uint32_t pd_keyset_find(const struct pd_keyset *set, const void *key, size_t size);
/*
 * For an owner that reuses numbers. The key must be new, and is borrowed until it is removed. The
 * number is that of a removed key, or the next.
 */
void pd_keyset_lend(struct pd_keyset *set, struct pd_text key, uint32_t number);
void pd_keyset_remove(struct pd_keyset *set, uint32_t number);
/* Leaves the set empty and usable. */
void pd_keyset_release(struct pd_keyset *set);

/* gcc takes a function that only prefetches for one with no effect, and drops calls to it. */
#define PD_PREFETCHER static inline __attribute__((always_inline)) void

PD_PREFETCHER pd_keyset_prefetch(const struct pd_keyset *set, uint32_t number)
{
	struct pd_text key = set->keys.items[number];

	__builtin_prefetch(key.bytes);
	__builtin_prefetch(key.bytes + key.length / 2);
	__builtin_prefetch(key.bytes + key.length);
}
