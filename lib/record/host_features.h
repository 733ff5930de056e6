/*
 * host_features: the features that say where and how a recording was made.
 */
#pragma once

#include "format/perfdata/container.h"
#include "record/options.h"

/* Returns the offset to add to a sample's time to get Unix time. */
int64_t pd_add_host_features(struct pd_container *container,
			     const struct pd_recorder_options *options);
