#include "base/arena.h"

enum {
	FIRST_BLOCK = 4096,
	DOUBLINGS = 9,
};

void *pd_arena_alloc(struct pd_arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (size > arena->left || !arena->next) {
		bool is_huge = arena->blocks.count >= DOUBLINGS && size <= PD_HUGE_PAGE - PD_SLACK;

		arena->left =
			is_huge ? PD_HUGE_PAGE - PD_SLACK
				: PD_MAX(size, (size_t)FIRST_BLOCK << PD_MIN(arena->blocks.count,
									     (size_t)DOUBLINGS));
		arena->next = is_huge ? pd_alloc_apart(PD_HUGE_PAGE)
				      : pd_alloc(arena->left + PD_SLACK, 1);
		PD_PUSH(arena->blocks, (struct pd_arena_block){ arena->next, arena->left });
	}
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
