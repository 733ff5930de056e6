#include "debuginfo/page_cache.h"

enum {
	MAX_PAGES = 1 << 14, /* of two kilobytes each */
};

void pd_page_cache_release(struct pd_page_cache *cache)
{
	PD_EACH (file, cache->by_file)
		pd_map_release(file);
	free(cache->by_file.items);
	free(cache->slots);
	pd_arena_release(&cache->granules);
	*cache = (struct pd_page_cache){ 0 };
}

static uint32_t *new_granules(struct pd_page_cache *cache)
{
	return pd_arena_alloc(&cache->granules, PD_GRANULES_SIZE);
}

void pd_page_cache_forget_spaces(struct pd_page_cache *cache)
{
	free(cache->slots);
	cache->slots = pd_alloc(PD_PAGE_SLOTS, sizeof(*cache->slots));
	cache->no_granules = cache->no_granules ?: new_granules(cache);
}

static uint32_t *granules_of(struct pd_page_cache *cache, const struct pd_mapping *mapping,
			     uint32_t file_number, uint64_t start)
{
	if (cache->count == MAX_PAGES) {
		pd_page_cache_release(cache);
		pd_page_cache_forget_spaces(cache);
	}
	struct pd_map *file = PD_SLOT(cache->by_file, file_number);
	uint64_t key = pd_key_in_file(mapping, start);
	uint32_t *granules = pd_map_pointer(file, key);

	if (!granules) {
		granules = new_granules(cache);
		pd_map_set(file, key, (uintptr_t)granules);
		cache->count++;
	}
	return granules;
}

static uint64_t start_of(uint64_t address)
{
	return address - address % PD_PAGE_SIZE;
}

static bool covers(const struct pd_mapping *mapping, uint64_t address)
{
	return start_of(address) >= mapping->start &&
	       mapping->end - start_of(address) >= PD_PAGE_SIZE;
}

static struct pd_page *fill(struct pd_page_cache *cache, const struct pd_space *space,
			    uint64_t address, pd_name path, uint32_t *granules)
{
	struct pd_page *page = pd_page_slot(pd_pages_of(cache, space), address);

	*page = (struct pd_page){ address | (PD_PAGE_SIZE - 1), space->version, path, granules };
	return page;
}

pd_name pd_page_cache_find_path(struct pd_page_cache *cache, const struct pd_space *space,
				uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(space, address);

	if (mapping && covers(mapping, address))
		fill(cache, space, address, mapping->file->path, cache->no_granules);
	return mapping ? mapping->file->path : PD_UNKNOWN;
}

struct pd_page *pd_page_at(struct pd_page_cache *cache, const struct pd_space *space,
			   const struct pd_mapping *mapping, uint32_t file_number, uint64_t address)
{
	if (!covers(mapping, address))
		return NULL;
	return fill(cache, space, address, mapping->file->path,
		    granules_of(cache, mapping, file_number, start_of(address)));
}

void pd_page_set(struct pd_page *page, enum pd_page_table table, uint64_t address,
		 struct pd_valid_range valid, uint32_t number)
{
	uint32_t at = address % PD_PAGE_SIZE;
	uint32_t first = at - PD_MIN(at, valid.back);
	uint32_t last = at + PD_MIN(PD_PAGE_SIZE - 1 - at, valid.ahead);

	first += -first % PD_GRANULE;
	/* Otherwise each look-up of that address would write the same again. */
	if (first > at || number > UINT32_MAX / PD_GRANULE)
		return;
	for (; first <= last; first += PD_GRANULE)
		page->granules[table + first / PD_GRANULE] =
			number * PD_GRANULE + PD_MIN(last - first, PD_GRANULE - 1);
}
