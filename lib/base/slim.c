#include "base/slim.h"

#include "base/cursor.h"
#include "base/task.h"

struct plain {
	const char *first;
	size_t count, size, stride;
};

PD_INLINE uint64_t plain_at(struct plain plain, size_t index)
{
	const char *at = plain.first + index * plain.stride;

	return plain.size == sizeof(uint32_t) ? PD_LOAD(uint32_t, at) : PD_LOAD(uint64_t, at);
}

static size_t size_of_group(size_t count, size_t number)
{
	return PD_MIN(count - number * PD_SLIM_GROUP, (size_t)PD_SLIM_GROUP);
}

static struct plain plain_group(struct plain all, size_t number)
{
	return (struct plain){ all.first + number * PD_SLIM_GROUP * all.stride,
			       size_of_group(all.count, number), all.size, all.stride };
}

static struct pd_slim_group measure(struct plain plain, size_t first_word)
{
	uint64_t least = UINT64_MAX, most = 0;

	for (size_t i = 0; i < plain.count; i++) {
		uint64_t number = plain_at(plain, i);

		least = PD_MIN(least, number);
		most = PD_MAX(most, number);
	}
	return (struct pd_slim_group){ least, first_word,
				       64 - __builtin_clzll((most - least) | 1) };
}

static void fill(uint64_t *words, struct pd_slim_group group, struct plain plain)
{
	uint64_t *word = words + group.first_word, pending = 0;
	unsigned used = 0;

	for (size_t i = 0; i < plain.count; i++) {
		uint64_t distance = plain_at(plain, i) - group.least;

		*word = pending |= distance << used;
		if (used + group.bits >= 64) {
			word++;
			pending = distance >> 1 >> (63 - used);
		}
		used = (used + group.bits) % 64;
	}
	*word = pending;
}

struct pd_slim pd_slim_of(const void *first, size_t count, size_t size, size_t stride)
{
	const struct plain all = { first, count, size, stride };
	size_t groups = pd_count_parts(count, PD_SLIM_GROUP), words = 0;

	if (!count)
		return (struct pd_slim){ 0 };
	PD_AUTO_FREE struct pd_slim_group *measured = pd_resize(NULL, groups, sizeof(*measured));

	for (size_t i = 0; i < groups; i++) {
		measured[i] = measure(plain_group(all, i), words);
		words += (size_of_group(count, i) * measured[i].bits + 63) / 64;
	}
	/* A number is read from two words, even the last. */
	struct pd_slim numbers = { count,
				   .groups = pd_alloc(1, groups * sizeof(*measured) +
								 (words + 1) * sizeof(uint64_t)) };

	numbers.words = (uint64_t *)(numbers.groups + groups);
	for (size_t i = 0; i < groups; i++)
		fill(numbers.words, numbers.groups[i] = measured[i], plain_group(all, i));
	return numbers;
}

void pd_slim_release(struct pd_slim *numbers)
{
	free(numbers->groups);
	*numbers = (struct pd_slim){ 0 };
}

static size_t count_up_to(const struct pd_slim *numbers, uint64_t limit)
{
	const struct pd_slim_group *group = numbers->groups;
	unsigned place = 0;

	if (!numbers->count || limit < group->least)
		return 0;
	for (size_t count = pd_count_parts(numbers->count, PD_SLIM_GROUP); count > 1;
	     count -= count / 2)
		group += group[count / 2].least <= limit ? count / 2 : 0;
	size_t number = group - numbers->groups;

	for (unsigned count = size_of_group(numbers->count, number); count > 1; count -= count / 2)
		place += pd_slim_in_group(numbers, *group, place + count / 2) <= limit ? count / 2
										       : 0;
	return number * PD_SLIM_GROUP + place + 1;
}

struct pd_slim_count pd_slim_search(const struct pd_slim *numbers, uint64_t limit)
{
	size_t count = count_up_to(numbers, limit);
	uint64_t least = count ? pd_slim_at(numbers, count - 1) : 0;
	uint64_t next = count < numbers->count ? pd_slim_at(numbers, count) : UINT64_MAX;

	return (struct pd_slim_count){ least, next - least, count };
}
