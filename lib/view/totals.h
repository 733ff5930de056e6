/*
 * totals: the rows of a profile as a stream of count= samples, which add up to the same rows again.
 */
#pragma once

#include "base/output.h"
#include "profile/ranking.h"

/* Rows that the ranking does not show are added to the events' #dropped totals. */
bool pd_write_totals(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     struct pd_output *output);
