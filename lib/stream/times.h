/*
 * times: the ranges of --time, whose ends may depend on each recording's first and last sample.
 *
 * A zeroed struct has no ranges.
 */
#pragma once

#include "model/time_range.h"
#include "stream/inputs.h"

struct pd_times {
	PD_VEC(struct pd_time_span) spans;
	bool has_shares;
	PD_VEC(struct pd_time_range) recordings; /* each one's range, if `has_shares` */
	size_t starts;
	bool is_settled; /* for this recording */
};

/* Invalid text is a usage error. */
bool pd_times_add(struct pd_times *times, const char *argument, struct pd_diag *diag);
/* Reads the inputs once beforehand, if there are percentages. */
bool pd_times_survey(struct pd_times *times, const struct pd_input_options *inputs,
		     struct pd_diag *diag);
/* At each PD_START. */
void pd_times_start(struct pd_times *times);
/* Whether a time is in any range. Call it for every sample that has a time. */
bool pd_times_have(struct pd_times *times, uint64_t time);
void pd_times_release(struct pd_times *times);
