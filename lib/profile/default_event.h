/*
 * default_event: the one rule for which event comes first, and is shown by a view of only one.
 */
#pragma once

#include "profile/profile.h"

/* Among the chosen events that have rows. PD_NONE if there are none. */
pd_name pd_default_event(const struct pd_profile *profile);
/* The same, with a notice if it leaves other events out. */
pd_name pd_choose_one_event(const struct pd_profile *profile);
