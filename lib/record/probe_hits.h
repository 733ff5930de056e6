/*
 * probe_hits: separates the target's probe samples from those of other threads, and repairs the
 * call stacks that probes break. A zeroed struct is empty. Feed it in time order.
 */
#pragma once

#include "record/counters.h"

struct pd_probe_hits {
	struct pd_map heirs; /* the threads that have inherited the tracking event, or executed */
	struct pd_map calls; /* by thread: probed calls that have not returned */
	struct pd_buf mended;
};

void pd_probe_hits_release(struct pd_probe_hits *hits);

/* At a thread's birth or exec, and at its exit. */
void pd_probe_hits_note_life(struct pd_probe_hits *hits, int tid, bool is_alive);
/* False if the sample is not the target's. It may become a copy, borrowed until the next call. */
bool pd_probe_hits_take(struct pd_probe_hits *hits, const struct pd_counters *counters,
			uint32_t event_index, int tid, struct pd_text *sample);
