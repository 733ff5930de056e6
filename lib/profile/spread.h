/*
 * spread: the minimum, the maximum and some percentiles of the values in each row.
 *
 * Values are counted in buckets that are under 1% wide, so a row never needs more than a few
 * thousand counts. A zeroed struct is empty.
 */
#pragma once

#include "base/map.h"

enum pd_statistic {
	PD_LEAST,
	PD_P50,
	PD_P90,
	PD_P99,
	PD_GREATEST,
	PD_STATISTICS,
};

struct pd_row_spread {
	uint64_t count;
	uint64_t last_sample; /* keeps recursion from counting twice */
	bool has_sums;        /* some values arrived already summed */
	uint64_t figures[PD_STATISTICS];
};

struct pd_spreads {
	PD_VEC(struct pd_row_spread) rows;
	struct pd_map buckets; /* counts, by row and bucket */
	uint64_t samples;
	uint64_t summed; /* samples that came as sums */
	/* The sample being added. */
	uint64_t value, count;
	bool is_sum;
	/* Counts that are not yet in `buckets`. Those of one row lie side by side. */
	struct pd_map_slot busy[1 << 12];
};

/*
 * Sets the next sample: `count` samples that each have this value or, with `is_sum`, add up to it.
 */
static inline void pd_spreads_take(struct pd_spreads *spreads, uint64_t value, uint64_t count,
				   bool is_sum)
{
	spreads->samples++;
	spreads->summed += is_sum ? count : 0;
	spreads->value = value;
	spreads->count = count;
	spreads->is_sum = is_sum;
}

/* Adds that sample to a row, at most once for each row. */
void pd_spreads_add(struct pd_spreads *spreads, uint32_t row);
void pd_spreads_finish(struct pd_spreads *spreads);
/*
 * Call it after pd_spreads_finish. NULL if the row has no samples, or any whose value is unknown.
 */
const uint64_t *pd_spread_figures(const struct pd_spreads *spreads, uint32_t row);
void pd_spreads_release(struct pd_spreads *spreads);
