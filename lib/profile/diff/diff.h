/*
 * diff: the profiles of two sides, each of one run or more, joined row by row.
 *
 * The caller owns the diff, which owns the profiles. Pump each run's input into its sink, and then
 * join them. The first run's profile receives the rows of all runs, and its event names are used
 * for all.
 */
#pragma once

#include "model/time_range.h"
#include "profile/ranking.h"

/* The row for functions that have an address but no symbol, if their build differs between runs. */
#define PD_UNNAMED "[unnamed]"

struct pd_diff_run {
	struct pd_sink sink;
	struct pd_profile *profile;
	struct pd_time_range times; /* of its samples */
	struct pd_map builds;       /* by path: its build-id as a name, or PD_UNKNOWN */
	struct pd_map addresses;    /* a set of a path << 32 and a symbol such as 0x1300 */
	PD_VEC(uint8_t) is_address; /* by symbol: 1 for no, 2 for yes */

	/* Once joined: */
	struct pd_map partners;    /* maps the first run's events to this run's */
	struct pd_tallies weights; /* by row of the first run */
};

struct pd_diff {
	PD_VEC(struct pd_diff_run) runs; /* those before, then those after */
	size_t before_count;
	struct pd_ranking ranking; /* of the events that all have; not yet weighed */
};

bool pd_diff_new(struct pd_diff **made, size_t before_count, size_t after_count,
		 const struct pd_profile_options *options, struct pd_names *names,
		 struct pd_diag *diag);
void pd_diff_free(struct pd_diff *diff);
PD_DEFINE_AUTO(pd_diff)

/* Joins the runs, and warns of what could not be compared. */
void pd_diff_join(struct pd_diff *diff, enum pd_key_order order);

static inline const struct pd_profile *pd_diff_rows(const struct pd_diff *diff)
{
	return diff->runs.items->profile;
}

/* `event` is as the first run names it. */
static inline const struct pd_event_total *pd_diff_event(const struct pd_diff_run *run,
							 pd_name event)
{
	return pd_profile_event(run->profile, pd_map_get(&run->partners, event));
}

/* For diff.c only: sets up a run's sink, and finds the symbols to count as PD_UNNAMED. */
void pd_diff_run_start(struct pd_diff_run *run);
struct pd_map pd_diff_unnamed(const struct pd_diff *diff);
