/*
 * samples: a profile's rows as pprof's samples, which a crew encodes and compresses in parts.
 *
 * Set the first six members, zero the rest, and start it.
 */
#pragma once

#include "base/output.h"
#include "format/pprof/locations.h"
#include "profile/profile.h"

struct pd_pprof_samples {
	/* A row holds its event, a name, and then what pd_write_pprof_locations wrote. */
	struct pd_profile *profile;
	struct pd_pprof_locations *locations;
	const struct pd_map *event_ordinals; /* each event has two values, in that order */
	const struct pd_text *labels; /* encoded, by the name of their set; they have slack */
	pd_name repeated_event;       /* whose samples a last value repeats, */
	bool has_last_value;          /* if there is one */

	struct pd_pprof_part *parts;
	size_t part_count, written;
};

/* It first gives the rows' hits their sites. */
void pd_pprof_samples_start(struct pd_pprof_samples *samples);
/*
 * Writes the next parts as gzip members, and frees their rows. Unless it `waits`, it stops at the
 * first that is not ready.
 */
bool pd_pprof_samples_write(struct pd_pprof_samples *samples, struct pd_output *output, bool waits);
void pd_pprof_samples_release(struct pd_pprof_samples *samples);
