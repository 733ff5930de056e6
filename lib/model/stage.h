/*
 * stage: the two interfaces for work on a stream. A stage produces records, and a sink consumes
 * them.
 *
 * Each is the first member of a larger struct that holds its state, and reports faults through the
 * diag that it was created with. stream/pump.h joins them.
 */
#pragma once

#include "model/lane.h"

/* A format's reader, or a step that pulls from an earlier stage. */
struct pd_stage {
	/*
	 * Returns NULL at the end, after giving any final warnings, or on a failure. Do not call it
	 * again.
	 */
	struct pd_record *(*next)(struct pd_stage *stage);
	/* Frees what the struct points to. May be NULL. */
	void (*release)(struct pd_stage *stage);
	/* May be NULL, which keeps the whole chain on one thread. */
	struct pd_lane *(*new_lane)(struct pd_stage *stage);
	unsigned needs;           /* of the earlier stage's samples: a set of enum pd_needs */
	struct pd_stage *earlier; /* set by the pump, and freed with this one */
};

struct pd_sink {
	unsigned needs; /* a set of enum pd_needs */
	/* Takes records of every kind. False after a failure. */
	bool (*put)(struct pd_sink *sink, const struct pd_record *record);
	/*
	 * NULL, unless it needs only a sample's event, comm, path, symbol, count and period. It may
	 * then be given the sums of an input's samples, in any order.
	 */
	void (*put_sum)(struct pd_sink *sink, const struct pd_record *record);
	/* Called at the end, unless something failed. May be NULL. */
	bool (*finish)(struct pd_sink *sink);
	void (*release)(struct pd_sink *sink);             /* as for a stage */
	struct pd_lane *(*new_lane)(struct pd_sink *sink); /* too */
	/*
	 * It keeps no path or comm except those from fields, so names may be temporary: see
	 * base/names.h.
	 */
	bool lets_names_pass;
	bool is_stream;            /* it writes records for a later command to resolve */
	struct pd_stage *resolver; /* set by the pump; it lasts until `finish` has returned */
};

static inline void pd_stage_free(struct pd_stage *stage)
{
	for (struct pd_stage *earlier; stage; stage = earlier) {
		earlier = stage->earlier;
		if (stage->release)
			stage->release(stage);
		free(stage);
	}
}
PD_DEFINE_AUTO(pd_stage)

static inline void pd_sink_free(struct pd_sink *sink)
{
	if (sink->release)
		sink->release(sink);
	free(sink);
}
PD_DEFINE_AUTO(pd_sink)
