/*
 * tally: a number of samples and the sum of their periods.
 */
#pragma once

#include "model/record.h"

struct pd_tally {
	uint64_t samples, period;
};

static inline struct pd_tally pd_tally_of(const struct pd_sample *sample)
{
	return (struct pd_tally){ sample->count, sample->period };
}

/* Does not check for overflow, so the sum must be known to fit. */
static inline void pd_tally_add(struct pd_tally *sum, struct pd_tally more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

static inline bool pd_tally_fits(struct pd_tally sum, struct pd_tally more)
{
	return more.samples <= UINT64_MAX - sum.samples && more.period <= UINT64_MAX - sum.period;
}

static inline double pd_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
