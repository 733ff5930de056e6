/* Numbers of any width and spread come back as they were, and are counted right if in order. */
#include "base/slim.h"
#include "base/map.h"
#include "check.h"

struct item {
	uint64_t wide;
	uint32_t narrow;
};

static int compare_wide(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return PD_ORDER(a->wide, b->wide);
}

static void check_count(const struct pd_slim *numbers, const struct item *items, uint64_t limit,
			struct pd_slim_count *last)
{
	size_t expected = 0;

	while (expected < numbers->count && items[expected].wide <= limit)
		expected++;
	CHECK(pd_slim_count_up_to(numbers, limit, last) == expected);
}

static void check_trial(size_t count, unsigned bits)
{
	uint64_t mask = bits ? UINT64_MAX >> (64 - bits) : 0,
		 least = pd_hash_u64(count, bits) & ~mask;
	PD_VEC(struct item) all = { 0 };

	for (size_t i = 0; i < count; i++) {
		uint64_t number = least + (i % 50 == 1 ? mask : pd_hash_u64(i + 1, count) & mask);

		PD_PUSH(all, (struct item){ number, (uint32_t)number });
	}
	PD_SORT(all, compare_wide);
	PD_LOCAL(pd_slim) wide = PD_SLIM(all, wide);
	PD_LOCAL(pd_slim) narrow = PD_SLIM(all, narrow);
	struct pd_slim_count last = { 0 };

	CHECK(wide.count == count && narrow.count == count);
	check_count(&wide, all.items, 0, &last);
	check_count(&wide, all.items, UINT64_MAX, &last);
	PD_EACH (item, all) {
		CHECK(pd_slim_at(&wide, item - all.items) == item->wide);
		CHECK(pd_slim_at(&narrow, item - all.items) == item->narrow);
		check_count(&wide, all.items, item->wide - 1, &last);
		check_count(&wide, all.items, item->wide, &last);
	}
	free(all.items);
}

int main(void)
{
	const size_t counts[] = { 0, 1, 2, 63, 64, 65, 128, 300 };

	for (size_t i = 0; i < PD_COUNT(counts); i++)
		for (unsigned bits = 0; bits <= 64; bits++)
			check_trial(counts[i], bits);
	return 0;
}
