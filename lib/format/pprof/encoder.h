/*
 * encoder: writes a finished profile as the gzipped protocol buffer of pprof's profile.proto.
 */
#pragma once

#include "base/output.h"
#include "format/pprof/locations.h"
#include "profile/profile.h"

/*
 * Each key before the stack is a label. The stack key holds the other labels, as one name, and then
 * location ids. Times are in nanoseconds, and `date` counts from 1970 or is PD_NO_TIME.
 */
bool pd_encode_pprof(const struct pd_profile *profile, const struct pd_pprof_locations *locations,
		     uint64_t duration, uint64_t date, struct pd_output *output);
