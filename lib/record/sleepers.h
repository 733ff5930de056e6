/*
 * sleepers: for --off-cpu, keeps which threads are off the CPU and where they left it, so that each
 * slice can begin with the waits that are under way. Feed it in time order.
 */
#pragma once

#include "record/counters.h"
#include "record/live_tasks.h"

/* All is borrowed. */
struct pd_sleepers {
	const struct pd_counters *counters;
	struct pd_live_tasks *tasks;
	uint64_t from; /* the start of the slice, or the end of the delay; nothing is written
			  earlier */
};

/* Asks /proc about the target's threads, as one that sleeps throughout brings no record. */
void pd_sleepers_scan(const struct pd_sleepers *sleepers);

/* Each returns whether the slice is to hold it. The first may change the stamp's time. */
bool pd_sleepers_take_switch(const struct pd_sleepers *sleepers, struct pd_stamp *stamp,
			     enum pd_run_state state);
/* The sample is the last in `records`, from `start` on, and its time may be changed too. */
bool pd_sleepers_take_leaving(const struct pd_sleepers *sleepers, const struct pd_event *layout,
			      struct pd_buf *records, size_t start);

/* Appends each thread's stack and state as of `from`, and notes the files that those hit. */
void pd_sleepers_describe(const struct pd_sleepers *sleepers, struct pd_buf *records);
