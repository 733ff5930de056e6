/*
 * readings: makes the counters in samples (:S) count from the start of their slice.
 *
 * The kernel counts from when the event was opened. Without this, the first sample after a delay or
 * in a new slice would include everything before it. A zeroed struct is empty.
 */
#pragma once

#include "record/slice.h"

struct pd_readings {
	struct pd_map latest, written; /* values, by pd_counter_key */
	struct pd_buf sample;
};

/*
 * Returns the sample to write, borrowed until the next call, and tallies each counter that has
 * changed. If `slice` is NULL, the sample and its counts are being discarded.
 */
struct pd_text pd_readings_take(struct pd_readings *readings, const struct pd_event *layout,
				struct pd_text sample, struct pd_slice *slice);
void pd_readings_note_exit(struct pd_readings *readings, const struct pd_counters *counters,
			   int tid);
void pd_readings_begin_slice(struct pd_readings *readings);
void pd_readings_release(struct pd_readings *readings);
