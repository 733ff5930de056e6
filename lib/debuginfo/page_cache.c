#include "debuginfo/page_cache.h"

enum {
	MAX_SIZE = 32 << 20,
	SMALL_DIRECTORY = 32, /* pages */
	LARGE_DIRECTORY = 2048,
	GRANULES = PD_PAGE_SIZE / PD_GRANULE, /* in a page */
};

void pd_page_cache_release(struct pd_page_cache *cache)
{
	PD_EACH (file, cache->by_file)
		pd_map_release(file);
	free(cache->by_file.items);
	free(cache->slots);
	free(cache->granules.items);
	pd_arena_release(&cache->directories);
	*cache = (struct pd_page_cache){ .era = cache->era };
}

static uint32_t *new_directory(struct pd_page_cache *cache, size_t entries)
{
	cache->size += entries * sizeof(uint32_t);
	return pd_arena_alloc(&cache->directories, entries * sizeof(uint32_t));
}

static uint32_t new_page(struct pd_page_cache *cache)
{
	size_t first = cache->granules.count;

	cache->size += GRANULES * sizeof(uint32_t);
	PD_SLOT(cache->granules, first + GRANULES - 1);
	return first;
}

void pd_page_cache_forget_spaces(struct pd_page_cache *cache)
{
	cache->era++;
	free(cache->slots);
	cache->slots = pd_alloc_apart((PD_REGION_SLOTS + PD_PAGE_SLOTS) * sizeof(*cache->slots));
	if (cache->blank)
		return;
	cache->blank = new_directory(cache, LARGE_DIRECTORY);
	new_page(cache); /* stands for all that are not there */
}

void pd_page_cache_bound(struct pd_page_cache *cache)
{
	if (cache->size <= MAX_SIZE)
		return;
	pd_page_cache_release(cache);
	pd_page_cache_forget_spaces(cache);
}

/* A part of a mapping's file, of a size that suits the mapping. */
struct directory_place {
	size_t pages;
	size_t first; /* of them that the run has */
	uint64_t key; /* the middle's, which tells the two sizes apart as the start's would not */
};

/* Sets the run's extent. False unless the mapping covers all of the address's page. */
static bool measure_run(const struct pd_mapping *mapping, uint64_t address, struct pd_page_run *run,
			struct directory_place *place)
{
	uint64_t start = address - address % PD_PAGE_SIZE, key = pd_key_in_file(mapping, start);

	if (start < mapping->start || mapping->end - start < PD_PAGE_SIZE)
		return false;
	size_t pages = (mapping->end - mapping->start) / PD_PAGE_SIZE <= SMALL_DIRECTORY
			       ? SMALL_DIRECTORY
			       : LARGE_DIRECTORY;
	size_t own = key / PD_PAGE_SIZE % pages;
	size_t before = PD_MIN((start - mapping->start) / PD_PAGE_SIZE, own);
	size_t from_own = PD_MIN((mapping->end - start) / PD_PAGE_SIZE, pages - own);

	run->start = start - before * PD_PAGE_SIZE;
	run->size = (before + from_own) * PD_PAGE_SIZE;
	*place = (struct directory_place){ pages, own - before,
					   key - own * PD_PAGE_SIZE + pages / 2 * PD_PAGE_SIZE };
	return true;
}

static struct pd_page_run *put_in_slots(struct pd_page_cache *cache, struct pd_page_run run,
					uint64_t address)
{
	struct pd_page_run *slot = pd_region_slot(cache, run.version, address);

	*slot = *pd_page_slot(cache, run.version, address) = run;
	return slot;
}

pd_name pd_page_cache_find_path(struct pd_page_cache *cache, const struct pd_space *space,
				uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(space, address);

	if (!mapping)
		return PD_UNKNOWN;
	struct pd_page_run run = { .version = space->version,
				   .listing = cache->blank,
				   .path = mapping->file->path };

	if (measure_run(mapping, address, &run, &(struct directory_place){ 0 }))
		put_in_slots(cache, run, address);
	return run.path;
}

struct pd_page_run *pd_page_cache_fill(struct pd_page_cache *cache, const struct pd_space *space,
				       const struct pd_mapping *mapping, uint32_t file_number,
				       uint64_t address)
{
	struct pd_page_run run = { .version = space->version, .path = mapping->file->path };
	struct directory_place place;

	if (!measure_run(mapping, address, &run, &place))
		return NULL;
	struct pd_map *file = PD_SLOT(cache->by_file, file_number);
	uint32_t *directory = pd_map_pointer(file, place.key);

	if (!directory) {
		directory = new_directory(cache, PD_PAGE_TABLES * place.pages);
		pd_map_set(file, place.key, (uintptr_t)directory);
	}
	run.listing = directory + place.first;
	run.stride = place.pages;
	return put_in_slots(cache, run, address);
}

void pd_page_set(struct pd_page_cache *cache, const struct pd_page_run *run,
		 enum pd_page_table table, uint64_t address, struct pd_valid_range valid,
		 uint32_t number)
{
	uint32_t at = address % PD_PAGE_SIZE;
	uint32_t first = at - PD_MIN(at, valid.back);
	uint32_t last = at + PD_MIN(PD_PAGE_SIZE - 1 - at, valid.ahead);

	first += -first % PD_GRANULE;
	/* Otherwise each look-up of that address would write the same again. */
	if (first > at || !number || number > UINT32_MAX / PD_GRANULE)
		return;
	uint32_t *page =
		&run->listing[(size_t)table * run->stride + (address - run->start) / PD_PAGE_SIZE];

	if (!*page)
		*page = new_page(cache);
	for (; first <= last; first += PD_GRANULE)
		cache->granules.items[*page + first / PD_GRANULE] =
			number * PD_GRANULE + PD_MIN(last - first, PD_GRANULE - 1);
}
