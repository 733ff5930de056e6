/*
 * lane: one thread's part of a stage or sink, which deals with samples by what is already known.
 *
 * While lanes run, their stage or sink stands still, and they only read it. A sample that would
 * teach it anything, such as a new function or row, is declined, and later goes through it in the
 * usual way. So all that has an order or a side effect happens on one thread, and no result depends
 * on how many lanes there are. stream/lanes.h drives them.
 */
#pragma once

#include "model/record.h"

/* The first member of a larger struct. Only `take` is called on another thread, or is needed. */
struct pd_lane {
	/* Before each stretch of samples. */
	void (*start)(struct pd_lane *lane);
	/*
	 * Consumes a sample of perf.data, or completes it and gives it to the `later` lane. False
	 * if either declines it, and then it has left no trace.
	 */
	bool (*take)(struct pd_lane *lane, struct pd_record *record);
	/* After each stretch: passes on what has no order. The sink took `samples` of it. */
	void (*settle)(struct pd_lane *lane, uint64_t samples);
	/* Then, for a sink: passes on a part of what it made. False after a failure. */
	bool (*hand_in)(struct pd_lane *lane, size_t from, size_t to);
	/* Called before the sink is finished. */
	void (*release)(struct pd_lane *lane);
	bool ignores_order;    /* a sink's: it may take samples, and hand in, out of time order */
	struct pd_lane *later; /* a sink that feeds another sets it to that one's lane */
	size_t made;           /* by a sink, in this stretch; in bytes */
};

static inline void pd_lane_free(struct pd_lane *lane)
{
	if (lane->release)
		lane->release(lane);
	free(lane);
}
