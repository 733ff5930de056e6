/*
 * probe_hits: tells the target's hits from other threads', and mends the stacks that probes
 * would leave broken. All zeros is empty. Feed it in time order.
 */
#pragma once

#include "record/counters.h"

struct pd_probe_hits {
	struct pd_map heirs; /* the threads that have inherited the tracking event, or executed */
	struct pd_map calls; /* by thread: those of probed functions that have not returned */
	struct pd_buf mended;
};

void pd_probe_hits_release(struct pd_probe_hits *hits);

/* At a thread's birth or exec, and at its exit. */
void pd_probe_hits_note_life(struct pd_probe_hits *hits, int tid, bool is_alive);
/* False if the sample is not the target's. It may become a copy, borrowed until the next call. */
bool pd_probe_hits_take(struct pd_probe_hits *hits, const struct pd_counters *counters,
			uint32_t event_index, int tid, struct pd_text *sample);
