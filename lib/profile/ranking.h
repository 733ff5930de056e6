/*
 * ranking: the rows of a profile in display order, which does not depend on the input's order.
 *
 * The caller owns the ranking.
 */
#pragma once

#include "profile/profile.h"

struct pd_rank {
	uint64_t weight; /* set by the caller */
	uint32_t row;
	uint32_t position; /* in the order of the keys */
};

/* One event's rows. */
struct pd_event_rows {
	pd_name event;
	struct pd_rank *ranks;
	size_t count;
};

struct pd_ranking {
	PD_VEC(struct pd_event_rows) sections;
	PD_VEC(struct pd_rank) ranks;
};

enum pd_key_order {
	PD_BY_BYTES,  /* of one key after another */
	PD_BY_FOLDED, /* of all keys joined by ';' */
	PD_BY_VALUE,  /* numbers as numbers, and before text; what is missing comes last */
};

struct pd_ranking pd_rank_by_keys(const struct pd_profile *profile, enum pd_key_order order);
/* Moves that event's rows ahead of the others. */
void pd_ranking_lead_with(struct pd_ranking *ranking, pd_name event);
void pd_ranking_release(struct pd_ranking *ranking);

/* Heaviest first. They must be in the order of their keys, and ties then stay so. */
void pd_event_rows_sort_by_weight(struct pd_event_rows *section);
void pd_event_rows_sort_by_keys(struct pd_event_rows *section);

/* Prefetches the rows that a loop over the section will reach soon after `index`. */
PD_PREFETCHER pd_prefetch_rows(const struct pd_profile *profile,
			       const struct pd_event_rows *section, size_t index)
{
	if (index + PD_RUNS_AHEAD < section->count)
		pd_prefetch_runs(&profile->rows, &profile->self,
				 section->ranks[index + PD_RUNS_AHEAD / 2].row,
				 section->ranks[index + PD_RUNS_AHEAD].row);
}

/* Call it after the profile is finished. Warns of what the options needed and the input lacked. */
void pd_say_findings(const struct pd_profile *profile);
/*
 * Whether a key is a field that neither pd nor the input has. The rows are then not worth showing.
 */
bool pd_has_unknown_key(const struct pd_profile *profile);
/* The event that comes first, among those chosen that have rows. PD_NONE if there are none. */
pd_name pd_default_event(const struct pd_profile *profile);
/* The same, with a notice if it leaves other events out. */
pd_name pd_choose_one_event(const struct pd_profile *profile);
