/* pd_sort_runs against qsort, on runs that share long prefixes, with and without a list. */
#include "profile/sort.h"
#include "check.h"

enum {
	RUNS = 40000,
	LONGEST = 24,
};

/* Each column has an order of its own. */
static int compare_tokens(const void *context, size_t column, uint32_t a, uint32_t b)
{
	(void)context;
	return column % 2 ? PD_ORDER(a, b) : PD_ORDER(b, a);
}

struct sorting {
	const struct pd_text *runs;
	struct pd_run_order order;
};

static int compare_runs(const void *first, const void *second, void *context)
{
	const struct sorting *by = context;
	uint32_t i = *(const uint32_t *)first, j = *(const uint32_t *)second;
	const pd_name *a = (const pd_name *)by->runs[i].bytes,
		      *b = (const pd_name *)by->runs[j].bytes;
	size_t a_count = by->runs[i].length / sizeof(*a), b_count = by->runs[j].length / sizeof(*b);
	size_t after = by->order.columns_after_list;

	for (size_t at = 0, column = 0; at < a_count; at++) {
		bool a_goes_on = column == by->order.list_column && at + 1 + after < a_count;
		bool b_goes_on = column == by->order.list_column && at + 1 + after < b_count;
		int order =
			compare_tokens(NULL, column, 2 * a[at] + a_goes_on, 2 * b[at] + b_goes_on);

		if (order)
			return order;
		column += !a_goes_on;
	}
	return PD_ORDER(i, j);
}

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1;
	return *state >> 33;
}

static void check_order(struct pd_run_order order, uint32_t names, uint32_t total,
			struct pd_crew *crew)
{
	static pd_name all[RUNS][LONGEST];
	static struct pd_text runs[RUNS];
	static uint32_t expected[RUNS];
	uint64_t state = names;

	for (uint32_t i = 0; i < total; i++) {
		size_t count =
			order.list_column == SIZE_MAX ? 5 : 5 + next_random(&state) % (LONGEST - 4);

		for (size_t at = 0; at < count; at++)
			all[i][at] = next_random(&state) % 8 ? 1 : next_random(&state) % names;
		runs[i] = (struct pd_text){ (const char *)all[i], count * sizeof(pd_name) };
		expected[i] = i;
	}
	qsort_r(expected, total, sizeof(*expected), compare_runs, &(struct sorting){ runs, order });
	PD_AUTO_FREE uint32_t *sorted = pd_sort_runs(runs, total, &order, crew);

	CHECK(!memcmp(sorted, expected, total * sizeof(*expected)));
}

int main(void)
{
	static struct pd_crew *crew;

	crew = pd_crew_new(3);
	for (uint32_t names = 2; names < 2000000; names *= 30) {
		for (uint32_t total = RUNS; total; total /= 100) {
			check_order((struct pd_run_order){ SIZE_MAX, .compare = compare_tokens },
				    names, total, crew);
			check_order((struct pd_run_order){ 0, .compare = compare_tokens }, names,
				    total, NULL);
			check_order((struct pd_run_order){ 2, 2, .compare = compare_tokens }, names,
				    total, crew);
		}
	}
	return 0;
}
