/*
 * merge: a first stage that merges several inputs in time order. They are assumed to come from one
 * machine at one time, so they share threads and mappings. The rest of `record->input` is separate
 * for each.
 */
#pragma once

#include "stream/inputs.h"

struct pd_stage *pd_merger_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag);
