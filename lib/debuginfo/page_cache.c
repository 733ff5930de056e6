#include "debuginfo/page_cache.h"

enum {
	MAX_SIZE = 32 << 20,
	SMALL_DIRECTORY = 32, /* pages */
	LARGE_DIRECTORY = 512,
};

void pd_page_cache_release(struct pd_page_cache *cache)
{
	PD_EACH (file, cache->by_file)
		pd_map_release(file);
	free(cache->by_file.items);
	free(cache->slots);
	pd_arena_release(&cache->memory);
	*cache = (struct pd_page_cache){ 0 };
}

static void *take_memory(struct pd_page_cache *cache, size_t size)
{
	cache->size += size;
	return pd_arena_alloc(&cache->memory, size);
}

static struct pd_file_page **new_directory(struct pd_page_cache *cache, size_t count)
{
	struct pd_file_page **directory = take_memory(cache, count * sizeof(struct pd_file_page *));

	for (size_t i = 0; i < count; i++)
		directory[i] = cache->blank;
	return directory;
}

void pd_page_cache_forget_spaces(struct pd_page_cache *cache)
{
	free(cache->slots);
	cache->slots = pd_alloc(PD_PAGE_SLOTS, sizeof(*cache->slots));
	if (cache->blank)
		return;
	cache->blank = take_memory(cache, sizeof(*cache->blank));
	cache->blank->listing = new_directory(cache, 1);
}

/* `key` is that of the page's start. Its directory lists that many `pages`. */
static struct pd_file_page *file_page_at(struct pd_page_cache *cache, uint32_t file_number,
					 uint64_t key, size_t pages)
{
	if (cache->size > MAX_SIZE) {
		pd_page_cache_release(cache);
		pd_page_cache_forget_spaces(cache);
	}
	struct pd_map *file = PD_SLOT(cache->by_file, file_number);
	size_t place = key / PD_PAGE_SIZE % pages;
	/* The middle tells directories of the two sizes apart, as the start would not. */
	uint64_t middle = key - place * PD_PAGE_SIZE + pages / 2 * PD_PAGE_SIZE;
	struct pd_file_page **listing = pd_map_pointer(file, middle);

	if (!listing)
		pd_map_set(file, middle, (uintptr_t)(listing = new_directory(cache, pages)));
	listing += place;
	if (*listing == cache->blank) {
		*listing = take_memory(cache, sizeof(**listing));
		(*listing)->listing = listing;
	}
	return *listing;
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
			    uint64_t address, pd_name path, struct pd_file_page *in_file)
{
	struct pd_page *page = pd_page_slot(pd_pages_of(cache, space), address);

	*page = (struct pd_page){ address | (PD_PAGE_SIZE - 1), space->version, path,
				  .in_file = in_file };
	return page;
}

pd_name pd_page_cache_find_path(struct pd_page_cache *cache, const struct pd_space *space,
				uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(space, address);

	if (mapping && covers(mapping, address))
		fill(cache, space, address, mapping->file->path, cache->blank);
	return mapping ? mapping->file->path : PD_UNKNOWN;
}

struct pd_page *pd_page_at(struct pd_page_cache *cache, const struct pd_space *space,
			   const struct pd_mapping *mapping, uint32_t file_number, uint64_t address)
{
	if (!covers(mapping, address))
		return NULL;
	uint64_t start = start_of(address), key = pd_key_in_file(mapping, start);
	size_t pages = (mapping->end - mapping->start) / PD_PAGE_SIZE <= SMALL_DIRECTORY
			       ? SMALL_DIRECTORY
			       : LARGE_DIRECTORY;
	size_t place = key / PD_PAGE_SIZE % pages;
	struct pd_page *page = fill(cache, space, address, mapping->file->path,
				    file_page_at(cache, file_number, key, pages));

	page->before = PD_MIN((start - mapping->start) / PD_PAGE_SIZE, place);
	page->after = PD_MIN((mapping->end - start) / PD_PAGE_SIZE, pages - place) - 1;
	return page;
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
		page->in_file->granules[table][first / PD_GRANULE] =
			number * PD_GRANULE + PD_MIN(last - first, PD_GRANULE - 1);
}
