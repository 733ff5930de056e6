/*
 * space: an address space. It maps each address of a process or the kernel to a file and offset.
 *
 * A zeroed struct is empty. Copies share their mappings, so a fork is cheap. A mapping from a
 * look-up is borrowed until the space next changes.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "model/mapping.h"

struct pd_space {
	struct pd_space_node *root;
	/*
	 * Two spaces with the same non-zero version agree on every address that both map. So what
	 * was found at a mapped address may be cached under the version; a miss may not.
	 */
	uint32_t version;
	bool shares_version; /* with a copy, so that any change needs a new one */
};

/* What spaces that may be copies of one another have in common. A zeroed struct is empty. */
struct pd_space_pool {
	uint32_t last_version;
	uint64_t seed;
	struct pd_arena nodes;
	struct pd_space_node *unused;
};

/* Frees all its spaces at once, which is much faster than one by one. */
static inline void pd_space_pool_release(struct pd_space_pool *pool)
{
	pd_arena_release(&pool->nodes);
}

/* NULL if the address is not mapped. */
const struct pd_mapping *pd_space_find(const struct pd_space *space, uint64_t address);
/* The mapping above `previous`, or the lowest if that is NULL. NULL after the highest. */
const struct pd_mapping *pd_space_next(const struct pd_space *space,
				       const struct pd_mapping *previous);

/* The new mapping replaces all that it overlaps. One with no file only unmaps. */
void pd_space_map(struct pd_space *space, const struct pd_mapping *mapping,
		  struct pd_space_pool *pool);
/* Calls `visit` for each mapping, except those shared with a space that is already in `seen`. */
void pd_space_visit(const struct pd_space *space, struct pd_map *seen,
		    void (*visit)(void *context, const struct pd_mapping *mapping), void *context);
struct pd_space pd_space_copy(struct pd_space *space);
void pd_space_clear(struct pd_space *space, struct pd_space_pool *pool);
