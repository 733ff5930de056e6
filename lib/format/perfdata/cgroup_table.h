/*
 * cgroup_table: the path of each cgroup in a recording. A zeroed struct is empty.
 */
#pragma once

#include "base/buf.h"
#include "base/keyset.h"
#include "base/map.h"
#include "model/sample.h"

struct pd_cgroup_table {
	struct pd_keyset paths; /* escaped */
	struct pd_map places;   /* by id: the index in `paths`, plus one */
	struct pd_buf fields;
};

/* A whole PERF_RECORD_CGROUP. */
void pd_cgroup_table_take(struct pd_cgroup_table *cgroups, struct pd_text record);
/*
 * Adds the cgroup's path to a sample's fields, which it borrows until the next call. `id` is the
 * sample's PD_PART_CGROUP.
 */
void pd_cgroup_table_add_path(struct pd_cgroup_table *cgroups, struct pd_text id,
			      struct pd_sample *sample);
void pd_cgroup_table_release(struct pd_cgroup_table *cgroups);
