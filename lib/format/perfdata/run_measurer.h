/*
 * run_measurer: finds runs, which are records that lie side by side and are whole, the kernel's,
 * timed and in order. Other threads can do so ahead of time. A zeroed struct is empty.
 */
#pragma once

#include "base/task.h"
#include "format/perfdata/events.h"
#include "format/perfdata/framer.h"

#define PD_LONGEST_RUN UINT16_MAX

enum {
	PD_SLICE_SIZE = 1 << 20, /* of the input, for one task */
	PD_MOST_SLICES = 32,
};

struct pd_run_measures {
	const char *start;
	size_t length;
	uint16_t first_size;
	uint64_t first_time, last_time, other_time;
};

struct pd_run_measurer {
	struct pd_slice *slices[PD_MOST_SLICES]; /* by number, modulo that */
	uint64_t first, end;                     /* the numbers of those that are under way */
	uint64_t stable_size; /* of the runs that it has given since it was stopped */
	uint64_t paged_in;    /* up to this offset, by the reader itself */
};

/* Of the run that the bytes start with, as far as the time `until`. Its length may be 0. */
struct pd_run_measures pd_measure_run(const struct pd_events *events, struct pd_text bytes,
				      uint64_t until);
/* The same for the next bytes of the input, up to PD_LONGEST_RUN. */
struct pd_run_measures pd_measure_next_run(struct pd_run_measurer *measurer,
					   const struct pd_events *events,
					   const struct pd_bytes *next);
/* Has a crew do that work for about `size` of the bytes that are left, which must be stable. */
void pd_measure_ahead(struct pd_run_measurer *measurer, const struct pd_events *events,
		      const struct pd_bytes *left, size_t size, struct pd_crew *crew);
/* Call it before the events change. */
void pd_run_measurer_stop(struct pd_run_measurer *measurer);
void pd_run_measurer_release(struct pd_run_measurer *measurer);
