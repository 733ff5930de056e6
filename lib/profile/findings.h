/*
 * findings: what a report's options asked of its input and did not get.
 */
#pragma once

#include "profile/profile.h"

/* Once the profile has been finished. */
void pd_say_findings(const struct pd_profile *profile);
/* Then the rows say nothing that was asked for, and are not worth showing. */
bool pd_has_unknown_key(const struct pd_profile *profile);
