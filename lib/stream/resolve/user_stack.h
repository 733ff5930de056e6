/*
 * user_stack: adds to the look-up's frames what the sample's registers and copied stack tell.
 */
#pragma once

#include "stream/resolve/lookup.h"

void pd_unwind_user_stack(struct pd_lookup *lookup);
