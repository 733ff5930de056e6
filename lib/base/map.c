#include "base/map.h"

#include "base/cursor.h"

#include <sys/auxv.h>

uint64_t pd_hash_seed(void)
{
	/* The C library makes its stack guard of these bytes, so they are not used bare. */
	const char *random = (const char *)getauxval(AT_RANDOM);

	return PD_LOAD(uint64_t, random) ^ PD_LOAD(uint64_t, random + 8);
}

static void grow(struct pd_map *map)
{
	struct pd_map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = pd_alloc(map->capacity, sizeof(*map->slots));
	/* A fresh page that is read before it is written would fault twice. */
	memset(map->slots, 0, map->capacity * sizeof(*map->slots));
	map->seed = pd_hash_seed();
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*pd_map_probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

/* The slots after a hole may have been pushed past it, so each is placed again. */
static void vacate(struct pd_map *map, struct pd_map_slot *slot)
{
	size_t mask = map->capacity - 1;

	*slot = (struct pd_map_slot){ 0 };
	map->count--;
	for (size_t i = (slot - map->slots + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		struct pd_map_slot moved = map->slots[i];

		map->slots[i] = (struct pd_map_slot){ 0 };
		*pd_map_probe(map, moved.key) = moved;
	}
}

void pd_map_set(struct pd_map *map, uint64_t key, uint64_t value)
{
	if (2 * map->count >= map->capacity)
		grow(map);
	struct pd_map_slot *slot = pd_map_probe(map, key);

	if (value) {
		map->count += !slot->value;
		*slot = (struct pd_map_slot){ key, value };
	} else if (slot->value) {
		vacate(map, slot);
	}
}

void pd_map_release(struct pd_map *map)
{
	free(map->slots);
	*map = (struct pd_map){ 0 };
}
