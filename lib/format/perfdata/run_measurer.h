/*
 * run_measurer: finds runs, which are records that lie side by side and are whole, the kernel's,
 * timed and in order. It can do so ahead of time. A zeroed struct is empty.
 */
#pragma once

#include "format/perfdata/events.h"

#define PD_LONGEST_RUN UINT16_MAX

struct pd_run_measures {
	const char *start;
	size_t length;
	uint16_t first_size;
	uint64_t first_time, last_time, other_time;
};

struct pd_run_measurer {
	PD_VEC(struct pd_run_measures) ahead;
	size_t used;    /* of those */
	size_t surplus; /* bytes measured beyond what was asked for, which must not add up */
};

/* Of the run that the bytes start with, as far as the time `until`. Its length may be 0. */
struct pd_run_measures pd_measure_run(const struct pd_events *events, struct pd_text bytes,
				      uint64_t until);
/* The same for the next bytes of the input, up to PD_LONGEST_RUN. */
struct pd_run_measures pd_measure_next_run(struct pd_run_measurer *measurer,
					   const struct pd_events *events, struct pd_text bytes);
/*
 * Does that work now for about `size` more of the next bytes, among the first `most`. They must be
 * stable.
 */
void pd_measure_ahead(struct pd_run_measurer *measurer, const struct pd_events *events,
		      struct pd_text bytes, size_t size, size_t most);

static inline void pd_run_measurer_release(struct pd_run_measurer *measurer)
{
	free(measurer->ahead.items);
}
