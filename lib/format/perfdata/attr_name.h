/*
 * attr_name: from an attr to its name and back, for the events that are the same on every machine.
 */
#pragma once

#include "base/buf.h"
#include "format/perfdata/format.h"

/* Sets type and config for a hardware, software or cache event, or a raw one such as r1c2. */
bool pd_generic_event_named(struct pd_text name, struct perf_event_attr *attr);
/* The same for the `index`th of those that have a name. False past the last. */
bool pd_generic_event_at(size_t index, struct perf_event_attr *attr);

/* Without modifiers. False, with nothing put, if the attr alone does not tell. */
bool pd_put_bare_event_name(struct pd_buf *out, const struct perf_event_attr *attr);
/* The name that perf makes up, modifiers included. */
void pd_put_event_name(struct pd_buf *out, const struct perf_event_attr *attr);
