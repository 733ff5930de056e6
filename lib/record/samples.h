/*
 * samples: the little that the recorder reads of a sample: whose it is, and which files it hits.
 *
 * Samples come from the kernel, as the attr asked for them, and are not checked.
 */
#pragma once

#include "base/cursor.h"
#include "record/live_tasks.h"

/* How every sample goes on after its header and, if it has one, its identifier. */
struct pd_sample_start {
	uint64_t ip;
	int32_t pid, tid;
	uint64_t time;
};

static inline struct pd_sample_start pd_sample_start_of(struct pd_text sample, uint64_t sample_type)
{
	size_t words = sample_type & PERF_SAMPLE_IDENTIFIER ? 2 : 1;

	return PD_LOAD(struct pd_sample_start, sample.bytes + words * sizeof(uint64_t));
}

/* Has the files that it touches listed and copied. */
void pd_note_hits(struct pd_live_tasks *tasks, struct pd_text sample,
		  const struct perf_event_attr *attr);
/* Appends one that has a stack copy, less the part of the copy that the kernel left empty. */
void pd_put_trimmed_sample(struct pd_buf *records, struct pd_text sample,
			   const struct perf_event_attr *attr);
