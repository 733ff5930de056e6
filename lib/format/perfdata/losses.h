/*
 * losses: what the kernel says that it dropped or held back, each counted once.
 *
 * All zeros is empty.
 */
#pragma once

#include "format/perfdata/recording.h"

struct pd_losses {
	uint64_t told_in_rings;
	PD_VEC(struct pd_absent) totals; /* that the recorder read from its counters at the end */
	struct pd_map throttled_since;   /* by counter; 1 while it runs */
	uint64_t throttle_count, throttled_time;
};

/* Makes the record a PD_LOST if it tells of a new loss. False if it is malformed. */
bool pd_losses_take(struct pd_losses *losses, const struct pd_binary_origin *origin,
		    struct pd_cursor body, struct pd_record *record);
/* Announces what only the end shows. `duration` is from the first sample to the last. */
void pd_losses_finish(const struct pd_losses *losses, struct pd_recording *recording,
		      uint64_t duration);
void pd_losses_release(struct pd_losses *losses);
