/*
 * comparison: scales the runs of a diff to match, computes the changes, and decides which are
 * significant. The caller owns it, and it borrows the diff and the options.
 *
 * All amounts are in the periods of one "before" run. The "after" side is scaled to match.
 */
#pragma once

#include "profile/diff/diff.h"
#include "profile/diff/rank_test.h"

#define PD_TOTAL_ROW UINT32_MAX /* in place of a row: its event's total */

struct pd_work {
	pd_number before, after;
};

struct pd_comparison_options {
	bool by_runs;    /* judge by the spread between runs, and not by sampling */
	bool normalizes; /* every run is scaled to one total */
	/*
	 * Otherwise, runs are scaled by the work that they did: one pair for all runs, or one for
	 * each.
	 */
	PD_VEC(struct pd_work) work;
	uint64_t least_samples; /* on each side */
};

enum pd_significance {
	PD_IS_NOISE,
	PD_IS_REAL,
	PD_NEEDS_MORE_RUNS, /* the sides do not overlap, but there are too few runs */
};

struct pd_change {
	pd_number before, after; /* with several runs, their medians */
	uint64_t before_samples, after_samples;
	enum pd_significance significance;
};

/* The statistics behind a change that was judged by runs. */
struct pd_spread {
	double p_value;
	bool has_interval;
	pd_number low, high;
};

struct pd_comparison {
	const struct pd_diff *diff;
	const struct pd_comparison_options *options;
	pd_number work; /* of one run before; 1 if none was given */

	struct pd_rank_test test;
	PD_VEC(uint8_t) significances; /* by row, if by runs */
	PD_VEC(struct pd_compared_event {
		pd_number *scales; /* by run */
		enum pd_significance significance;
		bool has_enough_runs;
	}) events;         /* by name */
	pd_number *values; /* scratch, by run */
};

/* Call it before a view has dropped rows from the ranking. */
struct pd_comparison *pd_comparison_new(const struct pd_diff *diff,
					const struct pd_comparison_options *options);
void pd_comparison_free(struct pd_comparison *comparison);
PD_DEFINE_AUTO(pd_comparison)

struct pd_change pd_compare(const struct pd_comparison *comparison, pd_name event, uint32_t row);
struct pd_spread pd_spread_of(const struct pd_comparison *comparison, pd_name event, uint32_t row);
/* Sums over all runs, so that rows add up. Those after are scaled to as many runs as before. */
void pd_sum_runs(const struct pd_comparison *comparison, pd_name event, uint32_t row,
		 uint64_t pair[2]);

/*
 * Warns if there are too few runs or samples and, with `minds_length`, if one side is much longer.
 */
void pd_say_doubts(const struct pd_comparison *comparison, bool minds_length);
/*
 * Whether a total or a row grew, beyond noise, by more than `percent` of its event's total before.
 * It reports each that did, in a message that starts with `option`.
 */
bool pd_comparison_exceeds(const struct pd_comparison *comparison, const char *option,
			   double percent);

static inline double pd_share(pd_number part, pd_number whole)
{
	return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
}

static inline uint64_t pd_whole_period(pd_number amount)
{
	return amount >= UINT64_MAX ? UINT64_MAX : (uint64_t)__builtin_rintl(amount);
}
