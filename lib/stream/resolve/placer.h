/*
 * placer: finds the source lines of a stack's frames, and implements model/places.h.
 */
#pragma once

#include "model/places.h"
#include "stream/resolve/lookup.h"

struct pd_placer {
	struct pd_places places;
	struct pd_lookup *lookup;
	struct pd_location *found;
	PD_VEC(struct pd_source_frame) all, chosen;
	PD_VEC(struct pd_kept_location) kept;
	struct pd_location returned; /* near one of those */
	struct pd_sought_file unlisted;
};

void pd_placer_init(struct pd_placer *placer, struct pd_lookup *lookup);
void pd_placer_release(struct pd_placer *placer);

/* Gives a line to each frame of a named stack. Returns whether that changed anything. */
bool pd_placer_add_lines(struct pd_placer *placer, bool retry);
