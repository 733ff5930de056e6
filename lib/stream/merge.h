/*
 * merge: a first stage that gives several inputs as one, in time order. They are taken to be of one
 * machine at one time, so they share its threads and maps; all else in `record->input` is their
 * own.
 */
#pragma once

#include "stream/inputs.h"

struct pd_stage *pd_merger_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag);
