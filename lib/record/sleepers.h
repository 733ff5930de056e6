/*
 * sleepers: for --off-cpu, tracks which threads are off the CPU and their stacks, so that each
 * slice can begin with the waits that are in progress. Feed it in time order.
 */
#pragma once

#include "record/counters.h"
#include "record/live_tasks.h"

/* The pointers are borrowed. */
struct pd_sleepers {
	const struct pd_counters *counters;
	struct pd_live_tasks *tasks;
	uint64_t from; /* the start of the slice, or the end of the delay; nothing is written
			  earlier */
};

/*
 * Reads the state of the target's threads from /proc, since one that sleeps throughout has no
 * records.
 */
void pd_sleepers_scan(const struct pd_sleepers *sleepers);

/*
 * These two return whether the record belongs in the slice. The first may change the stamp's time.
 */
bool pd_sleepers_take_switch(const struct pd_sleepers *sleepers, struct pd_stamp *stamp,
			     enum pd_run_state state);
/* The sample is the last in `records`, from `start` on, and its time may be changed too. */
bool pd_sleepers_take_leaving(const struct pd_sleepers *sleepers, const struct pd_event *layout,
			      struct pd_buf *records, size_t start);

/* Appends each thread's stack and state as of `from`, and notes the files that those hit. */
void pd_sleepers_describe(const struct pd_sleepers *sleepers, struct pd_buf *records);
