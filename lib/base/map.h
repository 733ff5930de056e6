/*
 * map: a hash table from 64-bit keys to non-zero 64-bit values or pointers. A zeroed struct is
 * empty.
 *
 * Hashing is seeded anew in each process, so that no input can be built to collide. The order of
 * `slots` therefore differs between runs and must never reach an output.
 */
#pragma once

#include "base/alloc.h"

#define PD_SCATTER UINT64_C(0x9e3779b97f4a7c15) /* a product's high bits make a hash */
/*
 * For addresses in code, which often lie a multiple of 16 apart, and which PD_SCATTER would crowd
 * into few slots. Modulo 2^64, 16 times this is about PD_SCATTER.
 */
#define PD_SCATTER_CODE UINT64_C(0x99e3779b97f4a7c1)

struct pd_map {
	struct pd_map_slot {
		uint64_t key;
		uint64_t value; /* 0: the slot is free */
	} * slots;
	size_t count, capacity;
	uint64_t seed;
};

uint64_t pd_hash_seed(void);

static inline uint64_t pd_hash_u64(uint64_t key, uint64_t seed)
{
	key = (key ^ seed) * PD_SCATTER;
	key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return key >> 32;
}

/* The key's slot, or the free one where it would go. The map must have capacity. */
static inline struct pd_map_slot *pd_map_probe(const struct pd_map *map, uint64_t key)
{
	for (size_t i = pd_hash_u64(key, map->seed);; i++) {
		struct pd_map_slot *slot = &map->slots[i & (map->capacity - 1)];

		if (slot->key == key || !slot->value)
			return slot;
	}
}

/* 0 if absent. */
static inline uint64_t pd_map_get(const struct pd_map *map, uint64_t key)
{
	return map->count ? pd_map_probe(map, key)->value : 0;
}

static inline void *pd_map_pointer(const struct pd_map *map, uint64_t key)
{
	return (void *)(uintptr_t)pd_map_get(map, key);
}

/* Setting 0 removes the key. */
void pd_map_set(struct pd_map *map, uint64_t key, uint64_t value);
/* Leaves the map empty and usable. */
void pd_map_release(struct pd_map *map);

static inline void pd_map_add(struct pd_map *map, uint64_t key, uint64_t amount)
{
	struct pd_map_slot *slot = map->count ? pd_map_probe(map, key) : NULL;
	uint64_t old = slot ? slot->value : 0;

	if (old && old + amount)
		slot->value += amount;
	else
		pd_map_set(map, key, old + amount);
}
