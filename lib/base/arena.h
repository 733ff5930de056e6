/*
 * arena: many small allocations that never move and are freed together. A zeroed struct is empty.
 */
#pragma once

#include "base/alloc.h"

struct pd_arena {
	PD_VEC(struct pd_arena_block {
		char *bytes;
		size_t size;
	}) blocks;
	char *next;
	size_t left;
};

/* Zeroed, aligned to 8, and with slack. */
void *pd_arena_alloc(struct pd_arena *arena, size_t size);
/* The copy is followed by a NUL. */
void *pd_arena_copy(struct pd_arena *arena, const void *bytes, size_t size);
/* Frees the blocks that were filled before the one with that allocation. */
void pd_arena_free_before(struct pd_arena *arena, const void *kept);
/* Leaves the arena empty and usable. */
void pd_arena_release(struct pd_arena *arena);
