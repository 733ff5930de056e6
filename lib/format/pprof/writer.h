/*
 * writer: a profile as the gzipped protocol buffer that pprof's profile.proto defines.
 */
#pragma once

#include "base/output.h"
#include "format/pprof/profile.h"

bool pd_write_pprof(struct pd_output *output, const struct pd_pprof_profile *profile,
		    const struct pd_names *names);
