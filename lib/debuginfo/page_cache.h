/*
 * page_cache: the locator's paths, names and unwinding rules, in tables that fit the CPU's cache.
 *
 * Like a TLB, a slot leads from a page of one space to that page of its file, which all spaces
 * share. That holds a word for each 16 bytes of code: the number of the first byte's name, and how
 * many of the bytes bear it; then the same for rules. What is not there, such as a name that is
 * fleeting or needs a warning, is found through its location.
 *
 * A file's pages are listed in directories, so one slot also leads to the pages around it.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "debuginfo/symbols/function.h"
#include "model/machine/space.h"

enum {
	PD_PAGE_SIZE = 4096,
	PD_PAGE_SLOTS = 8192,
	PD_GRANULE = 16,
	PD_GRANULES = PD_PAGE_SIZE / PD_GRANULE, /* in a page */
};

enum pd_page_table {
	PD_PAGE_NAMES,
	PD_PAGE_RULES,
	PD_PAGE_TABLES,
};

struct pd_file_page {
	uint32_t granules[PD_PAGE_TABLES]
			 [PD_GRANULES]; /* each is a number * PD_GRANULE + its last byte */
	struct pd_file_page **listing;  /* its entry in a directory */
};

struct pd_page {
	uint64_t last_address;
	uint32_t version;
	pd_name path;
	struct pd_file_page *in_file;
	uint32_t before, after; /* how many pages beside it have the same mapping and directory */
};

/* A zeroed struct is empty. */
struct pd_page_cache {
	struct pd_page *slots;
	struct pd_file_page *blank;    /* all zeros, for pages of which only the path is known */
	PD_VEC(struct pd_map) by_file; /* from a key in the file to a directory */
	struct pd_arena memory;
	size_t size; /* of that, in bytes */
};

/* Call it before use, and when versions start anew. What is known of files stays. */
void pd_page_cache_forget_spaces(struct pd_page_cache *cache);
void pd_page_cache_release(struct pd_page_cache *cache);

/* Only files in user space are the same wherever they are mapped. */
static inline uint64_t pd_key_in_file(const struct pd_mapping *mapping, uint64_t address)
{
	enum pd_file_kind kind = mapping->file->kind;

	if (kind == PD_FILE_USER || kind == PD_FILE_VDSO)
		return address - mapping->start + mapping->offset;
	return address;
}

/* The cache as one space sees it. A loop over many addresses can keep this in registers. */
struct pd_space_pages {
	struct pd_page *slots;
	uint32_t version;
	uint32_t salt;
};

static inline struct pd_space_pages pd_pages_of(const struct pd_page_cache *cache,
						const struct pd_space *space)
{
	return (struct pd_space_pages){ cache->slots, space->version,
					space->version * 0x85ebca6bU >> 16 };
}

static inline struct pd_page *pd_page_slot(struct pd_space_pages pages, uint64_t address)
{
	uint32_t region = (uint32_t)(address >> 24) * 0x9e3779b1U >> 16;

	/* Neighbouring pages get neighbouring slots. */
	return &pages.slots[((uint32_t)(address / PD_PAGE_SIZE) + region + pages.salt) %
			    PD_PAGE_SLOTS];
}

/* NULL if it is not there. */
static inline struct pd_page *pd_cached_page(struct pd_space_pages pages, uint64_t address)
{
	struct pd_page *page = pd_page_slot(pages, address);

	return PD_LIKELY(page->last_address == (address | (PD_PAGE_SIZE - 1)) &&
			 page->version == pages.version)
		       ? page
		       : NULL;
}

/* 0 if it is not known. */
static inline uint32_t pd_file_page_get(const struct pd_file_page *page, enum pd_page_table table,
					uint64_t address)
{
	uint32_t granule = page->granules[table][address % PD_PAGE_SIZE / PD_GRANULE];

	return address % PD_GRANULE <= granule % PD_GRANULE ? granule / PD_GRANULE : 0;
}

static inline uint32_t pd_page_get(const struct pd_page *page, enum pd_page_table table,
				   uint64_t address)
{
	return pd_file_page_get(page->in_file, table, address);
}

/* Whole pages of one mapping, as they lie in a directory. */
struct pd_page_run {
	uint64_t start, size;
	struct pd_file_page *const *pages;
};

static inline struct pd_page_run pd_pages_around(const struct pd_page *page)
{
	uint64_t before = page->before;

	return (struct pd_page_run){ page->last_address + 1 - (before + 1) * PD_PAGE_SIZE,
				     (before + 1 + page->after) * PD_PAGE_SIZE,
				     page->in_file->listing - before };
}

static inline uint32_t pd_page_run_get(struct pd_page_run run, enum pd_page_table table,
				       uint64_t offset)
{
	return pd_file_page_get(run.pages[offset / PD_PAGE_SIZE], table, offset);
}

/* Keeps a number for as much of the page as it is valid in. */
void pd_page_set(struct pd_page *page, enum pd_page_table table, uint64_t address,
		 struct pd_valid_range valid, uint32_t number);

/* NULL unless it is there with granules of its own. */
static inline struct pd_page *pd_filled_page(const struct pd_page_cache *cache,
					     const struct pd_space *space, uint64_t address)
{
	struct pd_page *page = pd_cached_page(pd_pages_of(cache, space), address);

	return page && page->in_file != cache->blank ? page : NULL;
}

/*
 * Puts it there with its granules, which mappings with the same `file_number` share. Borrowed until
 * the next call. NULL unless the mapping covers all of it.
 */
struct pd_page *pd_page_at(struct pd_page_cache *cache, const struct pd_space *space,
			   const struct pd_mapping *mapping, uint32_t file_number,
			   uint64_t address);
/* PD_UNKNOWN if nothing is mapped there. */
pd_name pd_page_cache_find_path(struct pd_page_cache *cache, const struct pd_space *space,
				uint64_t address);
