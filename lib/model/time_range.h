/*
 * time_range: the earliest and the latest time of some records.
 */
#pragma once

#include "model/record.h"

/* A zeroed struct is empty. */
struct pd_time_range {
	uint64_t first, last;
	bool has_any;
};

static inline void pd_time_range_add(struct pd_time_range *range, uint64_t time)
{
	if (time == PD_NO_TIME)
		return;
	if (!range->has_any || time < range->first)
		range->first = time;
	range->last = PD_MAX(range->last, time);
	range->has_any = true;
}

static inline uint64_t pd_time_range_length(struct pd_time_range range)
{
	return range.last - range.first;
}
