/*
 * diff: two profiles of the same keys, joined row by row, and which changes are more than chance.
 *
 * The caller owns the diff, which borrows both profiles and adds to `before` the rows that it
 * lacks.
 */
#pragma once

#include "profile/ranking.h"

struct pd_change {
	struct pd_tally before, after;
};

struct pd_diff {
	const struct pd_profile *before, *after;
	struct pd_map partners;                /* an event of `before` to that of `after` */
	PD_VEC(struct pd_tally) after_weights; /* by row of `before` */
	struct pd_ranking ranking;             /* of the events that both have; not yet weighed */
};

/* Says which events differ between the two. */
struct pd_diff *pd_diff_new(struct pd_profile *before, const struct pd_profile *after,
			    enum pd_key_order order);
void pd_diff_free(struct pd_diff *diff);
PD_DEFINE_AUTO(pd_diff)

struct pd_change pd_diff_row(const struct pd_diff *diff, uint32_t row);
struct pd_change pd_diff_total(const struct pd_diff *diff, pd_name event);
bool pd_diff_is_noise(const struct pd_diff *diff, pd_name event, struct pd_change change);

static inline uint64_t pd_change_size(struct pd_change change)
{
	return PD_MAX(change.before.period, change.after.period) -
	       PD_MIN(change.before.period, change.after.period);
}

/*
 * Whether a total or a row grew, beyond noise, by more than `percent` of its event's total before.
 * Says which. Call it before a view has cut the ranking.
 */
bool pd_diff_exceeds(const struct pd_diff *diff, double percent);
