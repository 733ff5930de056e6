/*
 * arena: many small allocations that never move and are freed together. A zeroed struct is empty.
 */
#pragma once

#include "base/alloc.h"

struct pd_arena {
	PD_VEC(char *) blocks;
	char *next;
	size_t left;
};

/* Zeroed, aligned to 8, and with slack. */
void *pd_arena_alloc(struct pd_arena *arena, size_t size);
/* The copy is followed by a NUL. */
void *pd_arena_copy(struct pd_arena *arena, const void *bytes, size_t size);
/* Leaves the arena empty and usable. */
void pd_arena_release(struct pd_arena *arena);
