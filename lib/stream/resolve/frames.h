/*
 * frames: completes a sample's stack. Each function returns whether it changed the stack, which
 * then borrows the look-up's frames.
 */
#pragma once

#include "stream/resolve/lookup.h"

bool pd_frames_find_paths(struct pd_lookup *lookup, bool unwind);
bool pd_frames_find_names(struct pd_lookup *lookup);
/* Looks again at the frames that an earlier command called [unknown]. */
bool pd_frames_retry(struct pd_lookup *lookup);
