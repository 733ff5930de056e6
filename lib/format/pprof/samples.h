/*
 * samples: a profile's rows as pprof's samples, which a crew encodes and compresses in parts.
 *
 * Set the first four members and zero the rest. Add each row in turn, and write them at the end.
 */
#pragma once

#include "base/output.h"
#include "profile/profile.h"

enum {
	PD_PPROF_GZIP_LEVEL = 1
};

struct pd_pprof_samples {
	/* A row holds its event, a name, and then ids as pd_write_pprof_locations packs them. */
	struct pd_profile *profile;
	const struct pd_map *event_ordinals; /* each event has two values, in that order */
	pd_name repeated_event;              /* whose samples a last value repeats, */
	bool has_last_value;                 /* if there is one */

	PD_VEC(struct pd_pprof_part *) parts;
	struct pd_pprof_part *filling;
	uint32_t added;
	size_t written; /* parts */
};

/* `labels` are the next row's, encoded. They have slack, and last until the samples are written. */
void pd_pprof_samples_add(struct pd_pprof_samples *samples, const struct pd_text *labels);
/*
 * Writes the first `least` parts, and those after them that are ready, as gzip members. It frees
 * their rows. All rows must have been added.
 */
bool pd_pprof_samples_write(struct pd_pprof_samples *samples, struct pd_output *output,
			    size_t least);
void pd_pprof_samples_release(struct pd_pprof_samples *samples);
