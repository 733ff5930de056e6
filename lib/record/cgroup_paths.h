/*
 * cgroup_paths: writes records with the path of each existing cgroup. The kernel reports only new
 * ones.
 */
#pragma once

#include "record/cgroups.h"

void pd_describe_cgroups(const struct pd_cgroups *cgroups, uint64_t sample_type,
			 struct pd_buf *records);
