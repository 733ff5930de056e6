#include "resolve/pages.h"

enum {
	MAX_PAGES = 1 << 14, /* of a kilobyte each */
};

void pd_pages_release(struct pd_pages *pages)
{
	PD_EACH (file, pages->by_file)
		pd_map_release(file);
	free(pages->by_file.items);
	free(pages->slots);
	pd_arena_release(&pages->granules);
	*pages = (struct pd_pages){ 0 };
}

void pd_pages_clear(struct pd_pages *pages)
{
	pd_pages_release(pages);
	pages->slots = pd_alloc(PD_PAGE_SLOTS, sizeof(*pages->slots));
}

static uint32_t *granules_of(struct pd_pages *pages, const struct pd_mapping *mapping,
			     uint64_t start)
{
	if (pages->count == MAX_PAGES)
		pd_pages_clear(pages);
	struct pd_map *file = PD_SLOT(pages->by_file, mapping->file->index);
	uint64_t key = pd_place_key(mapping, start);
	uint32_t *granules = pd_map_pointer(file, key);

	if (!granules) {
		granules = pd_arena_alloc(&pages->granules,
					  PD_PAGE_SIZE / PD_GRANULE * sizeof(*granules));
		pd_map_set(file, key, (uintptr_t)granules);
		pages->count++;
	}
	return granules;
}

pd_name pd_pages_fill(struct pd_pages *pages, const struct pd_space *space, uint64_t address,
		      bool named)
{
	const struct pd_mapping *mapping = pd_space_find(space, address);
	uint64_t last = address | (PD_PAGE_SIZE - 1), start = last - (PD_PAGE_SIZE - 1);

	if (!mapping)
		return PD_UNKNOWN;
	if (start >= mapping->start && last < mapping->end) {
		uint32_t *granules = named ? granules_of(pages, mapping, start) : NULL;

		*pd_pages_slot(pages, space, address) =
			(struct pd_page){ last, space->version, mapping->file->path, granules };
	}
	return mapping->file->path;
}

void pd_page_learn(struct pd_page *page, uint64_t address, const struct pd_naming *name)
{
	uint32_t at = address % PD_PAGE_SIZE;
	uint32_t first = at - PD_MIN(at, name->reach.back);
	uint32_t last = at + PD_MIN(PD_PAGE_SIZE - 1 - at, name->reach.ahead);

	/* A granule has the name of its first byte. */
	first += -first % PD_GRANULE;
	if (first > at || name->symbol > UINT32_MAX / PD_GRANULE)
		return;
	for (; first <= last; first += PD_GRANULE)
		page->granules[first / PD_GRANULE] =
			name->symbol * PD_GRANULE + PD_MIN(last - first, PD_GRANULE - 1);
}
