/*
 * tracefs: finds tracepoints, and packs their formats so that a recording reads the same anywhere.
 */
#pragma once

#include "record/event_specs.h"

/* The `events` directory, or NULL after failing the diag with the remedy. Free it. */
char *pd_tracefs_events(const struct pd_event_sources *sources, struct pd_diag *diag);
/* Adds SYSTEM/NAME for each tracepoint that matches both shell patterns. */
void pd_find_tracepoints(struct pd_keyset *found, const char *events_folder, const char *systems,
			 const char *names);
/* Appends the body of PD_FEATURE_TRACING_DATA, or nothing if no event is a tracepoint. */
bool pd_put_tracing_data(struct pd_buf *body, const struct pd_event_specs *list,
			 struct pd_diag *diag);
