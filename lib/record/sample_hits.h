/*
 * sample_hits: finds the files that a reader will need for a sample, and has them listed and
 * copied.
 */
#pragma once

#include "format/perfdata/events.h"
#include "model/machine/space.h"
#include "record/held_files.h"

/* A copied stack is unwound only when it is read, and may lead through any file. */
static inline bool pd_hits_every_file(const struct pd_event *layout)
{
	return layout->attr.sample_type & PERF_SAMPLE_STACK_USER;
}

/* The sample comes from the kernel, and is not validated. Returns whether it hits JIT code. */
bool pd_note_hits(struct pd_held_files *files, const struct pd_space *space,
		  const struct pd_event *layout, struct pd_text sample);
