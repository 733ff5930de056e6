/*
 * encoder: writes a finished profile as the gzipped protocol buffer of pprof's profile.proto.
 */
#pragma once

#include "base/output.h"
#include "format/pprof/labels.h"
#include "format/pprof/locations.h"
#include "profile/profile.h"

/*
 * The profile's only key is the stack, and its rows are used up. A row holds the labels, as one
 * name, and then what pd_write_pprof_locations wrote. Times are in nanoseconds, and
 * `date` counts from 1970 or is PD_NO_TIME.
 */
bool pd_encode_pprof(struct pd_profile *profile, struct pd_pprof_locations *locations,
		     const struct pd_pprof_labels *labels, uint64_t duration, uint64_t date,
		     struct pd_output *output);
