/*
 * folded: one event's rows as folded stacks. It owns nothing.
 */
#pragma once

#include "profile/ranking.h"

/*
 * Of the events with a section, writes the first that `profile` met, and says so if there are more.
 * `second` is NULL, or by row what follows each period.
 */
bool pd_write_folded(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     const struct pd_tally *second, struct pd_output *output);
