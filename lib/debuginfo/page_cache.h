/*
 * page_cache: the locator's paths, names and unwinding rules, in tables that fit the CPU's cache.
 *
 * Like a TLB, a slot leads from a run of pages in one space to a directory of those pages in their
 * file, which all spaces share. A page holds a word for each 16 bytes of code: the number of the
 * first byte's name, and how many of the bytes bear it. Other pages hold the same for rules. What
 * is not there, such as a name that is fleeting or needs a warning, is found through its location.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "debuginfo/symbols/function.h"
#include "model/machine/space.h"

enum {
	PD_PAGE_SIZE = 4096,
	PD_GRANULE = 16,
	/* A run is put in its region's slot and, in case another takes that, in its page's. */
	PD_REGION_SIZE = 1 << 20,
	PD_REGION_SLOTS = 1024,
	PD_PAGE_SLOTS = 8192,
};

enum pd_page_table {
	PD_PAGE_NAMES,
	PD_PAGE_RULES,
	PD_PAGE_TABLES,
};

/* Whole pages of one mapping that lie in one directory. */
struct pd_page_run {
	uint64_t start;
	uint32_t size;
	uint32_t version;
	uint32_t *listing; /* for each page: where its granules start, or 0 if it has none */
	uint32_t stride;   /* from one table's listing to the next; 0 if only the path is known */
	pd_name path;
};

/* A zeroed struct is empty. */
struct pd_page_cache {
	struct pd_page_run *slots;
	PD_VEC(uint32_t) granules;     /* each is a number * PD_GRANULE + its last byte */
	uint32_t *blank;               /* a directory with no pages */
	PD_VEC(struct pd_map) by_file; /* from a key in the file to a directory */
	struct pd_arena directories;
	size_t size;  /* of those and the granules, in bytes */
	uint32_t era; /* changes whenever it forgets the spaces */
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

static inline struct pd_page_run *pd_region_slot(const struct pd_page_cache *cache,
						 uint32_t version, uint64_t address)
{
	return &cache->slots[((uint32_t)(address / PD_REGION_SIZE) + 633 * version) %
			     PD_REGION_SLOTS];
}

static inline struct pd_page_run *pd_page_slot(const struct pd_page_cache *cache, uint32_t version,
					       uint64_t address)
{
	uint32_t scattered = ((uint32_t)(address >> 24) + 633 * version) * 0x9e3779b1U >> 16;

	return &cache->slots[PD_REGION_SLOTS +
			     ((uint32_t)(address / PD_PAGE_SIZE) + scattered) % PD_PAGE_SLOTS];
}

static inline bool pd_page_run_holds(const struct pd_page_run *run, uint32_t version,
				     uint64_t address)
{
	return address - run->start < run->size && run->version == version;
}

/* NULL if it is not there. It is borrowed until the cache next changes. */
PD_INLINE struct pd_page_run *pd_cached_run(const struct pd_page_cache *cache,
					    const struct pd_space *space, uint64_t address)
{
	struct pd_page_run *run = pd_region_slot(cache, space->version, address);

	if (PD_LIKELY(pd_page_run_holds(run, space->version, address)))
		return run;
	run = pd_page_slot(cache, space->version, address);
	return pd_page_run_holds(run, space->version, address) ? run : NULL;
}

/* The run holds the address. 0 if it is not known. */
static inline uint32_t pd_page_get(const uint32_t *granules, const struct pd_page_run *run,
				   enum pd_page_table table, uint64_t address)
{
	uint64_t offset = address - run->start;
	uint32_t granule =
		granules[run->listing[(size_t)table * run->stride + offset / PD_PAGE_SIZE] +
			 offset % PD_PAGE_SIZE / PD_GRANULE];

	return offset % PD_GRANULE <= granule % PD_GRANULE ? granule / PD_GRANULE : 0;
}

/* For addresses that mostly lie in the same run as the last. It lasts until the cache changes. */
struct pd_page_recaller {
	const struct pd_page_cache *cache;
	const struct pd_space *space;
	const uint32_t *granules;
	struct pd_page_run run;
};

static inline struct pd_page_recaller pd_page_recaller_for(const struct pd_page_cache *cache,
							   const struct pd_space *space)
{
	return (struct pd_page_recaller){ cache, space, .granules = cache->granules.items };
}

/* 0 if it is not known. Otherwise the path is `run.path`. */
PD_INLINE uint32_t pd_page_recall(struct pd_page_recaller *recaller, enum pd_page_table table,
				  uint64_t address)
{
	if (PD_UNLIKELY(address - recaller->run.start >= recaller->run.size)) {
		const struct pd_page_run *run =
			pd_cached_run(recaller->cache, recaller->space, address);

		if (!run)
			return 0;
		recaller->run = *run;
	}
	return pd_page_get(recaller->granules, &recaller->run, table, address);
}

/*
 * Puts the address's run there, with the directory that mappings with the same `file_number` share.
 * NULL unless the mapping covers all of the address's page.
 */
struct pd_page_run *pd_page_cache_fill(struct pd_page_cache *cache, const struct pd_space *space,
				       const struct pd_mapping *mapping, uint32_t file_number,
				       uint64_t address);
/* In such a run, keeps a number for as much of the address's page as it is valid in. */
void pd_page_set(struct pd_page_cache *cache, const struct pd_page_run *run,
		 enum pd_page_table table, uint64_t address, struct pd_valid_range valid,
		 uint32_t number);
/* Empties the cache if it has grown too large. */
void pd_page_cache_bound(struct pd_page_cache *cache);
/* PD_UNKNOWN if nothing is mapped there. */
pd_name pd_page_cache_find_path(struct pd_page_cache *cache, const struct pd_space *space,
				uint64_t address);
