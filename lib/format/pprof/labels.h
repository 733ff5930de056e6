/*
 * labels: which of a sample's fields go into pprof, beside comm, pid and tid.
 *
 * They differ from sample to sample, so the profile treats them all as one key, PD_PPROF_LABELS,
 * whose value is a run of name=value fields.
 */
#pragma once

#include "model/field.h"

#define PD_PPROF_LABELS "labels"

struct pd_pprof_labels {
	struct pd_field host, input, buildid;
	bool with_input;
	struct pd_buf all, packed;
};

void pd_pprof_labels_init(struct pd_pprof_labels *labels, struct pd_names *names);
/* Returns extras that hold only that field. Borrowed until the next call. */
struct pd_text pd_pprof_labels_of(struct pd_pprof_labels *labels, const struct pd_record *record);
void pd_pprof_labels_release(struct pd_pprof_labels *labels);
