/*
 * cgroup_paths: the records that give each cgroup's id its path. The kernel tells only of new ones.
 */
#pragma once

#include "base/buf.h"

void pd_describe_cgroups(uint64_t sample_type, struct pd_buf *records);
