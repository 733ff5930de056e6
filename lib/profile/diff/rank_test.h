/*
 * rank_test: whether the runs of two sides differ, by the Mann-Whitney U test. It uses only their
 * ranks, so an outlier counts no more than any other run.
 */
#pragma once

#include "model/value.h"

enum {
	PD_MAX_RUNS = 1000 /* on each side */
};

/* The test for a given number of runs on each side. */
struct pd_rank_test {
	size_t before_count, after_count;
	double *at_most; /* the chance of each U or less, if nothing differs; NULL for many runs */
};

struct pd_rank_test pd_rank_test_of(size_t before_count, size_t after_count);
void pd_rank_test_release(struct pd_rank_test *test);

/* In all of these, `values` are those before and then those after, each side sorted. */

/* Two-sided. */
double pd_p_value(const struct pd_rank_test *test, const pd_number *values);
/*
 * The smallest possible p-value: that when every run of one side is above every run of the other.
 */
double pd_least_p_value(const struct pd_rank_test *test);
/* The 95% confidence interval of the change. False if there are too few runs. */
bool pd_change_interval(const struct pd_rank_test *test, const pd_number *values, pd_number *low,
			pd_number *high);

/* Sorts them, and gives the middle one, or the mean of the middle two. */
pd_number pd_sort_to_median(pd_number *values, size_t count);
