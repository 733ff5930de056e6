#include "profile/diff/rank_test.h"

#include <math.h>

#define OUTSIDE_INTERVAL 0.05

enum {
	MOST_EXACT_PAIRS = 2500
};

/*
 * The number of orders with each U is a coefficient of the product, for i from 1 to n, of
 * (1 - x^(m + i)) / (1 - x^i). Only the lower half is needed, as the upper one mirrors it.
 */
struct pd_rank_test pd_rank_test_of(size_t before_count, size_t after_count)
{
	struct pd_rank_test test = { before_count, after_count, NULL };
	size_t half = before_count * after_count / 2 + 1;

	if (before_count * after_count > MOST_EXACT_PAIRS)
		return test;
	PD_AUTO_FREE long double *chances = pd_alloc(half, sizeof(*chances));
	size_t fewer = PD_MIN(before_count, after_count), more = PD_MAX(before_count, after_count);

	chances[0] = 1;
	for (size_t i = 1; i <= fewer; i++) {
		for (size_t u = half; u-- > more + i;)
			chances[u] -= chances[u - more - i];
		for (size_t u = i; u < half; u++)
			chances[u] += chances[u - i];
		for (size_t u = 0; u < half; u++)
			chances[u] *= (long double)i / (long double)(more + i);
	}
	test.at_most = pd_alloc(half, sizeof(*test.at_most));
	for (size_t u = 0; u < half; u++)
		test.at_most[u] = (u ? test.at_most[u - 1] : 0) + (double)chances[u];
	return test;
}

void pd_rank_test_release(struct pd_rank_test *test)
{
	free(test->at_most);
}

/* `u` is in the lower half. */
static double p_value_of(const struct pd_rank_test *test, size_t u)
{
	double pairs = (double)(test->before_count * test->after_count);
	double variance = pairs * (double)(test->before_count + test->after_count + 1) / 12;

	return fmin(1, test->at_most ? 2 * test->at_most[u]
				     : erfc((pairs / 2 - (double)u - 0.5) / sqrt(2 * variance)));
}

/* A tie counts half, and a half is rounded towards "no difference". */
double pd_p_value(const struct pd_rank_test *test, const pd_number *values)
{
	const pd_number *after = values + test->before_count;
	size_t below = 0, not_above = 0, halves = 0, pairs = test->before_count * test->after_count;

	for (size_t i = 0; i < test->after_count; i++) {
		while (below < test->before_count && values[below] < after[i])
			below++;
		while (not_above < test->before_count && values[not_above] <= after[i])
			not_above++;
		halves += below + not_above;
	}
	return p_value_of(test, PD_MIN((PD_MIN(halves, 2 * pairs - halves) + 1) / 2, pairs / 2));
}

double pd_least_p_value(const struct pd_rank_test *test)
{
	return p_value_of(test, 0);
}

static int compare_numbers(const void *first, const void *second)
{
	return PD_ORDER(*(const pd_number *)first, *(const pd_number *)second);
}

pd_number pd_sort_to_median(pd_number *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_numbers);
	return values[(count - 1) / 2] + (values[count / 2] - values[(count - 1) / 2]) / 2;
}

/* The changes from each run before to each run after, less as many at each end as U allows. */
bool pd_change_interval(const struct pd_rank_test *test, const pd_number *values, pd_number *low,
			pd_number *high)
{
	size_t pairs = test->before_count * test->after_count, cut = 0;

	if (pd_least_p_value(test) > OUTSIDE_INTERVAL)
		return false;
	PD_AUTO_FREE pd_number *changes = pd_alloc(pairs, sizeof(*changes));

	for (size_t i = 0; i < pairs; i++)
		changes[i] = values[test->before_count + i / test->before_count] -
			     values[i % test->before_count];
	pd_sort_to_median(changes, pairs);
	while (p_value_of(test, cut + 1) <= OUTSIDE_INTERVAL)
		cut++;
	*low = changes[cut];
	*high = changes[pairs - 1 - cut];
	return true;
}
