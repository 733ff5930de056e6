/*
 * resolving_lane: the resolver's lane, which completes samples from a frozen copy of its locator.
 */
#pragma once

#include "model/lane.h"
#include "stream/resolve/lookup.h"

/* It borrows the resolver's look-up. */
struct pd_lane *pd_resolving_lane_new(const struct pd_lookup *original, unsigned needs);
