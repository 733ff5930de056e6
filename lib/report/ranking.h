/*
 * ranking: the rows of a hist in the order that they are shown, which no order of input changes.
 *
 * The caller owns the ranking.
 */
#pragma once

#include "report/hist.h"

struct pd_rank {
	uint64_t weight; /* the caller's */
	uint32_t row;
	uint32_t position; /* in the order of the keys' bytes */
};

/* One event's rows. */
struct pd_section {
	pd_name event;
	struct pd_rank *ranks;
	size_t count;
};

struct pd_ranking {
	PD_VEC(struct pd_section) sections;
	PD_VEC(struct pd_rank) ranks;
};

/* By the keys' bytes: one after another or, `as_folded`, joined by ';'. */
struct pd_ranking pd_rank_by_keys(const struct pd_hist *hist, bool as_folded);
void pd_ranking_release(struct pd_ranking *ranking);

/* Heaviest first; ties stay in the order of their keys. */
void pd_section_sort_by_weight(struct pd_section *section);
void pd_section_sort_by_keys(struct pd_section *section);

/* Asks for the memory of the rows that a walk through a section will reach after `index`. */
PD_PREFETCHER pd_prefetch_rows(const struct pd_hist *hist, const struct pd_section *section,
			       size_t index)
{
	if (index + 16 < section->count) {
		__builtin_prefetch(&hist->rows.keys.items[section->ranks[index + 16].row]);
		__builtin_prefetch(&hist->self.items[section->ranks[index + 8].row]);
		pd_keyset_prefetch(&hist->rows, section->ranks[index + 8].row);
	}
}
