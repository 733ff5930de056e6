/*
 * cgroup_table: the path of each cgroup that a recording has told of. All zeros has none.
 */
#pragma once

#include "base/buf.h"
#include "base/keyset.h"
#include "base/map.h"
#include "model/sample.h"

struct pd_cgroup_table {
	struct pd_keyset paths; /* escaped */
	struct pd_map places;   /* among those, plus one, by id */
	struct pd_buf fields;
};

/* A whole PERF_RECORD_CGROUP. */
void pd_cgroup_table_take(struct pd_cgroup_table *cgroups, struct pd_text record);
/* `id` is the sample's part. It borrows its fields until the next call. */
void pd_cgroup_table_add_path(struct pd_cgroup_table *cgroups, struct pd_text id,
			      struct pd_sample *sample);
void pd_cgroup_table_release(struct pd_cgroup_table *cgroups);
