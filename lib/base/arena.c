#include "base/arena.h"

enum {
	FIRST_BLOCK = 4096,
	DOUBLINGS = 9,
};

static void add_block(struct pd_arena *arena, size_t least)
{
	bool is_large = arena->blocks.count >= DOUBLINGS;
	size_t usual =
		is_large ? PD_HUGE_PAGE - PD_SLACK : (size_t)FIRST_BLOCK << arena->blocks.count;

	arena->left = PD_MAX(least, usual);
	arena->next = is_large ? pd_alloc_apart(arena->left + PD_SLACK)
			       : pd_alloc(arena->left + PD_SLACK, 1);
	PD_PUSH(arena->blocks, (struct pd_arena_block){ arena->next, arena->left });
}

void *pd_arena_alloc(struct pd_arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (size > arena->left || !arena->next)
		add_block(arena, size);
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

void *pd_arena_copy(struct pd_arena *arena, const void *bytes, size_t size)
{
	void *copy = pd_arena_alloc(arena, size + 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

void pd_arena_free_before(struct pd_arena *arena, const void *kept)
{
	PD_EACH (block, arena->blocks) {
		if ((uintptr_t)kept - (uintptr_t)block->bytes < block->size)
			return;
		free(block->bytes);
		*block = (struct pd_arena_block){ 0 };
	}
}

void pd_arena_release(struct pd_arena *arena)
{
	PD_EACH (block, arena->blocks)
		free(block->bytes);
	free(arena->blocks.items);
	*arena = (struct pd_arena){ 0 };
}
