/*
 * slim: a read-only array of numbers that takes little memory if neighbours are close in value.
 *
 * Each group of 64 holds its least number, and each one's distance from that in as few bits as the
 * greatest needs. A zeroed struct is empty.
 */
#pragma once

#include "base/alloc.h"

enum {
	PD_SLIM_GROUP = 64,
};

struct pd_slim_group {
	uint64_t least;
	uint64_t first_word : 56, bits : 8;
};

struct pd_slim {
	size_t count;
	struct pd_slim_group *groups;
	uint64_t *words; /* in the same allocation, after those */
};

/* Of unsigned numbers of `size` bytes, which is 4 or 8. They lie `stride` bytes apart. */
struct pd_slim pd_slim_of(const void *first, size_t count, size_t size, size_t stride);
/* One member of each item of a PD_VEC. */
#define PD_SLIM(vec, member)                                                                       \
	pd_slim_of((vec).count ? &(vec).items->member : NULL, (vec).count,                         \
		   sizeof((vec).items->member), sizeof(*(vec).items))
void pd_slim_release(struct pd_slim *numbers);

static inline uint64_t pd_slim_in_group(const struct pd_slim *numbers, struct pd_slim_group group,
					unsigned place)
{
	unsigned bit = place * group.bits;
	const uint64_t *word = numbers->words + group.first_word + bit / 64;
	uint64_t distance = word[0] >> bit % 64 | word[1] << 1 << (63 - bit % 64);

	return group.least + (distance & UINT64_MAX >> (64 - group.bits));
}

static inline uint64_t pd_slim_at(const struct pd_slim *numbers, size_t index)
{
	return pd_slim_in_group(numbers, numbers->groups[index / PD_SLIM_GROUP],
				index % PD_SLIM_GROUP);
}

/* The limits for which a count holds. A zeroed struct has none. */
struct pd_slim_count {
	uint64_t least_limit, limits;
	size_t count;
};

/* The slow part of the next. */
struct pd_slim_count pd_slim_search(const struct pd_slim *numbers, uint64_t limit);

/*
 * How many of them are at most `limit`. They must be in ascending order. `last` keeps the answer,
 * which often holds for the next limit too.
 */
static inline size_t pd_slim_count_up_to(const struct pd_slim *numbers, uint64_t limit,
					 struct pd_slim_count *last)
{
	if (limit - last->least_limit >= last->limits)
		*last = pd_slim_search(numbers, limit);
	return last->count;
}
