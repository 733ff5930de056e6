/*
 * attr_name: converts between a perf_event_attr and its name, for perf's generic events.
 */
#pragma once

#include "base/buf.h"
#include "format/perfdata/format.h"

/* Sets type and config for a hardware, software or cache event, or a raw one such as r1c2. */
bool pd_generic_event_named(struct pd_text name, struct perf_event_attr *attr);
/* The same for the generic event number `index`, among those with a name. False past the last. */
bool pd_generic_event_at(size_t index, struct perf_event_attr *attr);

/*
 * Appends the name without modifiers. False, appending nothing, if the attr does not determine it.
 */
bool pd_put_bare_event_name(struct pd_buf *out, const struct perf_event_attr *attr);
/* Appends the name that perf would generate, with modifiers. */
void pd_put_event_name(struct pd_buf *out, const struct perf_event_attr *attr);
