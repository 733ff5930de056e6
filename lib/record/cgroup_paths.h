/*
 * cgroup_paths: the records that give each cgroup's id its path. The kernel tells only of new ones.
 */
#pragma once

#include "record/cgroups.h"

void pd_describe_cgroups(const struct pd_cgroups *cgroups, uint64_t sample_type,
			 struct pd_buf *records);
