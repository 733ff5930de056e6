/*
 * folded: one event's rows as folded stacks. It owns nothing.
 */
#pragma once

#include "report/ranking.h"

/*
 * Of the events with a section, writes the first that `hist` met, and says so if there are more.
 * `second` is NULL, or by row what follows each period.
 */
bool pd_write_folded(const struct pd_hist *hist, const struct pd_ranking *ranking,
		     const struct pd_tally *second, struct pd_output *output);
