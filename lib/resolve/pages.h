/*
 * pages: the path and the name at an address, from tables small enough for the CPU's cache.
 *
 * Like a TLB, a slot leads from a page of one space to that page of its file, which all spaces
 * share. That holds a word for each 16 bytes of code: a name, and how many of the bytes bear it.
 * Only names that last and need no warning are kept; the rest are found through the sites.
 */
#pragma once

#include "resolve/places.h"

enum {
	PD_PAGE_SIZE = 4096,
	PD_PAGE_SLOTS = 8192,
	PD_GRANULE = 16,
};

struct pd_page {
	uint64_t last_address;
	uint32_t version;
	pd_name path;
	uint32_t *granules; /* name * PD_GRANULE + its last byte; NULL until a name is asked for */
};

/* All zeros is empty, and must be cleared before use. */
struct pd_pages {
	struct pd_page *slots;
	PD_VEC(struct pd_map) by_file; /* from a page's key in the file to its granules */
	struct pd_arena granules;
	size_t count;
};

void pd_pages_clear(struct pd_pages *pages);
void pd_pages_release(struct pd_pages *pages);

static inline struct pd_page *pd_pages_slot(const struct pd_pages *pages,
					    const struct pd_space *space, uint64_t address)
{
	uint64_t region = (address >> 24) + ((uint64_t)space->version << 40);

	/* Neighbouring pages get neighbouring slots. */
	return &pages->slots[(address / PD_PAGE_SIZE +
			      (region * UINT64_C(0x9e3779b97f4a7c15) >> 48)) %
			     PD_PAGE_SLOTS];
}

static inline bool pd_page_holds(const struct pd_page *page, const struct pd_space *space,
				 uint64_t address)
{
	return page->last_address == (address | (PD_PAGE_SIZE - 1)) &&
	       page->version == space->version;
}

/* PD_NONE if it is not known. */
static inline pd_name pd_page_name(const struct pd_page *page, uint64_t address)
{
	uint32_t granule = page->granules ? page->granules[address % PD_PAGE_SIZE / PD_GRANULE] : 0;

	return address % PD_GRANULE <= granule % PD_GRANULE ? granule / PD_GRANULE : PD_NONE;
}

/* PD_UNKNOWN if nothing is mapped there. `named` also attaches the file's granules to the slot. */
pd_name pd_pages_fill(struct pd_pages *pages, const struct pd_space *space, uint64_t address,
		      bool named);

static inline pd_name pd_path_at(struct pd_pages *pages, const struct pd_space *space,
				 uint64_t address)
{
	const struct pd_page *page = pd_pages_slot(pages, space, address);

	return PD_LIKELY(pd_page_holds(page, space, address))
		       ? page->path
		       : pd_pages_fill(pages, space, address, false);
}

/* Keeps the name for as much of the page as it reaches. */
void pd_page_learn(struct pd_page *page, uint64_t address, const struct pd_naming *name);
