/*
 * labels: which of a sample's fields go into pprof.
 *
 * They differ from sample to sample, so they are counted by as one name, whose text is a run of
 * name=value fields.
 */
#pragma once

#include "base/map.h"
#include "model/field.h"

enum {
	PD_RECENT_LABEL_BITS = 12
};

struct pd_pprof_labels {
	PD_VEC(pd_name) sets; /* in the order first given */
	PD_VEC(bool) is_set;  /* by name */
	struct pd_field comm, pid, tid, host, input, buildid;
	bool with_input;
	struct pd_buf all;
	/* For samples that have no fields of their own: their names, by thread and region. */
	struct pd_recent_labels {
		uint32_t region, age;
		int32_t pid, tid;
		pd_name comm, name;
	} recent[1 << PD_RECENT_LABEL_BITS];
	uint32_t age; /* those of an earlier one are forgotten */
};

void pd_pprof_labels_init(struct pd_pprof_labels *labels, struct pd_names *names);
/* `region` is that of the sample's innermost location. */
pd_name pd_pprof_labels_of(struct pd_pprof_labels *labels, const struct pd_record *record,
			   uint32_t region);
/* The same, but false where that would change anything. */
bool pd_pprof_labels_recall(const struct pd_pprof_labels *labels, const struct pd_record *record,
			    uint32_t region, pd_name *found);
/* Call it for any record but a sample. */
void pd_pprof_labels_forget(struct pd_pprof_labels *labels);
void pd_pprof_labels_release(struct pd_pprof_labels *labels);
