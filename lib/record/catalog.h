/*
 * catalog: the events that this machine offers.
 */
#pragma once

#include "record/event_specs.h"

/*
 * Adds the events whose names, without PMU or subsystem, match a shell pattern. They are spelled as
 * -e takes them.
 */
void pd_search_catalog(struct pd_keyset *names, const struct pd_event_sources *sources,
		       const char *pattern);
/* A line for each: the name for -e, a tab, its kind. Warns if tracepoints cannot be listed. */
void pd_put_catalog(struct pd_buf *lines, const struct pd_event_sources *sources,
		    struct pd_diag *diag);
