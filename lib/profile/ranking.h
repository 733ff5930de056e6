/*
 * ranking: the rows of a profile in the order that they are shown, which no order of input changes.
 *
 * The caller owns the ranking.
 */
#pragma once

#include "profile/profile.h"

struct pd_rank {
	uint64_t weight; /* the caller's */
	uint32_t row;
	uint32_t position; /* in the order of the keys' bytes */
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

/* By the keys' bytes: one after another or, `as_folded`, joined by ';'. */
struct pd_ranking pd_rank_by_keys(const struct pd_profile *profile, bool as_folded);
void pd_ranking_release(struct pd_ranking *ranking);

/* Heaviest first; ties stay in the order of their keys. */
void pd_event_rows_sort_by_weight(struct pd_event_rows *section);
void pd_event_rows_sort_by_keys(struct pd_event_rows *section);

/* Asks for the memory of the rows that a walk through a section will reach after `index`. */
PD_PREFETCHER pd_prefetch_rows(const struct pd_profile *profile,
			       const struct pd_event_rows *section, size_t index)
{
	if (index + 16 < section->count) {
		__builtin_prefetch(&profile->rows.keys.items[section->ranks[index + 16].row]);
		__builtin_prefetch(&profile->self.items[section->ranks[index + 8].row]);
		pd_keyset_prefetch(&profile->rows, section->ranks[index + 8].row);
	}
}
