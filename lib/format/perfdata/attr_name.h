/*
 * attr_name: what to call an event whose recording gives only its attr.
 */
#pragma once

#include "base/buf.h"
#include "format/perfdata/format.h"

/* The name that perf makes up, modifiers included. */
void pd_put_event_name(struct pd_buf *out, const struct perf_event_attr *attr);
