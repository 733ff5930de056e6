/* The page cache against the spaces themselves, while mappings of all sizes come and go. */
#include "check.h"

#include "debuginfo/page_cache.h"

enum {
	FILES = 3,
	SPACES = 5,
	FUNCTION_SIZE = 1000,
	STEPS = 2000000,
};

struct world {
	struct pd_page_cache cache;
	struct pd_file files[FILES];
	struct pd_space spaces[SPACES];
	struct pd_space_pool pool;
	uint64_t draws;
};

static uint64_t below(struct world *world, uint64_t limit)
{
	return pd_hash_u64(++world->draws, 0) % limit;
}

/* Places that share slots: a gigabyte apart, and within a few megabytes of those. */
static uint64_t some_address(struct world *world)
{
	return (below(world, 3) << 30) + below(world, 3) * (7 << 20) + below(world, 1 << 18);
}

static void map_something(struct world *world)
{
	static const uint64_t lengths[] = { 100, 3 << 12, 33 << 12, 5 << 20, 20 << 20 };
	uint64_t alignment = below(world, 4) ? PD_PAGE_SIZE : 1;
	struct pd_mapping mapping = { .start = some_address(world) & -alignment,
				      .offset = below(world, 3) * (4 << 20),
				      .file = &world->files[below(world, FILES)] };

	mapping.end = mapping.start + lengths[below(world, PD_COUNT(lengths))];
	pd_space_map(&world->spaces[below(world, SPACES)], &mapping, &world->pool);
}

/* Returns whether the cache knew the answer. */
static bool ask(struct world *world, const struct pd_space *space, uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(space, address);
	struct pd_page_cache *cache = &world->cache;

	if (!mapping)
		return false;
	enum pd_page_table table = below(world, PD_PAGE_TABLES);
	uint64_t key = pd_key_in_file(mapping, address);
	uint32_t offset = key % FUNCTION_SIZE;
	uint32_t number = 1 + table + 2 * (mapping->file->index + FILES * (key / FUNCTION_SIZE));
	const struct pd_page_run *run = pd_cached_run(cache, space, address);

	if (!run && !below(world, 4)) {
		CHECK(pd_page_cache_find_path(cache, space, address) == mapping->file->path);
		return false;
	}
	CHECK(!run || run->path == mapping->file->path);
	if (!run || !run->stride)
		run = pd_page_cache_fill(cache, space, mapping, mapping->file->index, address);
	if (!run)
		return false;
	uint32_t known = pd_page_get(cache->granules.items, run, table, address);

	CHECK(!known || known == number);
	pd_page_set(cache, run, table, address,
		    (struct pd_valid_range){ .back = offset, .ahead = FUNCTION_SIZE - 1 - offset },
		    number);
	return known;
}

int main(void)
{
	static struct world world;
	size_t known = 0, emptied = 0;

	for (uint32_t i = 0; i < FILES; i++)
		world.files[i] =
			(struct pd_file){ .index = i, .kind = PD_FILE_USER, .path = 10 + i };
	pd_page_cache_forget_spaces(&world.cache);
	for (size_t step = 0; step < STEPS; step++) {
		size_t size = world.cache.size;

		if (step % 500 == 0)
			map_something(&world);
		pd_page_cache_bound(&world.cache);
		emptied += world.cache.size < size;
		known += ask(&world, &world.spaces[below(&world, SPACES)], some_address(&world));
	}
	CHECK(known > STEPS / 10 && emptied);
	pd_page_cache_release(&world.cache);
	pd_space_pool_release(&world.pool);
	return 0;
}
