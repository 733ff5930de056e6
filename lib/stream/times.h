/*
 * times: the spans of --time, whose ends may depend on each recording's first and last sample.
 *
 * All zeros has none.
 */
#pragma once

#include "stream/inputs.h"

struct pd_time_range {
	uint64_t first, last;
};

struct pd_times {
	PD_VEC(struct pd_time_span) spans;
	bool has_shares;
	PD_VEC(struct pd_time_range) recordings; /* with those, of each */
	size_t starts;
	bool is_settled; /* for this recording */
};

/* A mistake is bad usage. */
bool pd_times_add(struct pd_times *times, const char *argument, struct pd_diag *diag);
/* Reads the inputs once beforehand, if percentages call for it. */
bool pd_times_survey(struct pd_times *times, const struct pd_input_options *inputs,
		     struct pd_diag *diag);
/* At each PD_START. */
void pd_times_start(struct pd_times *times);
/* It must see every sample that has a time. */
bool pd_times_have(struct pd_times *times, uint64_t time);
void pd_times_release(struct pd_times *times);
