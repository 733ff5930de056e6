/*
 * folded: one event's rows as folded stacks. It owns nothing.
 */
#pragma once

#include "base/output.h"
#include "profile/ranking.h"

/* Of the default event. `second` is NULL, or by row what follows each period. */
bool pd_write_folded(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     const struct pd_tally *second, struct pd_output *output);
