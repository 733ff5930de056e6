/*
 * pprof: a profile as the gzipped protocol buffer that pprof's profile.proto defines.
 */
#pragma once

#include "base/output.h"
#include "export/profile.h"

bool pd_write_pprof(struct pd_output *output, const struct pd_profile *profile,
		    const struct pd_names *names);
