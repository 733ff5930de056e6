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

/*
 * A sink may need no more of a stack than a number for each frame. It is then given the record's
 * `numbers` where it can be, and the stack is left as recorded. The last number is that of the
 * sample's own frame. Unless the numbers are symbols, the sample then has no symbol or path.
 */
enum pd_numbering {
	PD_NO_NUMBERS,
	PD_NUMBERS_ARE_SYMBOLS,
	PD_NUMBERS_BY_FRAME,          /* from `number_frame`, and cached */
	PD_NUMBERS_BY_EVENT_AND_COMM, /* as well as by frame */
};

enum {
	PD_AREA_SIZE = 256, /* of an area of code, and its alignment */
};

struct pd_frame_number {
	uint32_t value; /* 0 if it has none yet */
	/* Of a sample's own frame: its function's other addresses in the area share `value`. */
	bool holds_for_area;
};

/*
 * The first member of a larger struct. Only `take` is needed. It and `number_frame` may be
 * called on any thread.
 */
struct pd_lane {
	/* Before each stretch of samples. */
	void (*start)(struct pd_lane *lane);
	/*
	 * Consumes a sample of perf.data, or completes it and gives it to the `later` lane. False
	 * if either declines it, and then it has left no trace.
	 */
	bool (*take)(struct pd_lane *lane, struct pd_record *record);
	/*
	 * A sink's: the number of a named frame that is not inlined. It is the sample's own if it
	 * is no caller and has the sample's mode.
	 */
	struct pd_frame_number (*number_frame)(struct pd_lane *lane, const struct pd_record *record,
					       const struct pd_frame *frame, bool is_caller);
	/* After each stretch: passes on what has no order. The sink took `samples` of it. */
	void (*settle)(struct pd_lane *lane, uint64_t samples);
	/* Then, for a sink: passes on a part of what it made. False after a failure. */
	bool (*hand_in)(struct pd_lane *lane, size_t from, size_t to);
	/* Called before the sink is finished. */
	void (*release)(struct pd_lane *lane);
	enum pd_numbering numbering;
	bool ignores_order;    /* a sink's: it may take samples, and hand in, out of time order */
	bool feeds_pipe;       /* a sink's: what it hands in is written to one */
	struct pd_lane *later; /* a sink that feeds another sets it to that one's lane */
	size_t made;           /* by a sink, in this stretch; in bytes */
};

static inline void pd_lane_free(struct pd_lane *lane)
{
	if (lane->release)
		lane->release(lane);
	free(lane);
}
