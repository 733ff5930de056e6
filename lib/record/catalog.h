/*
 * catalog: the events that this machine offers, a line each: the name for -e, a tab, its kind.
 */
#pragma once

#include "record/event_specs.h"

/* Warns if tracepoints cannot be listed. */
void pd_put_catalog(struct pd_buf *lines, const struct pd_event_sources *sources,
		    struct pd_diag *diag);
