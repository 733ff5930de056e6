/*
 * swap: converts data from a machine of the other byte order, once, as it is read.
 */
#pragma once

#include "base/buf.h"
#include "format/perfdata/events.h"

/* Accepts an attr of any size. Absent fields become zero, and unknown ones are dropped. */
struct perf_event_attr pd_attr_of(struct pd_text bytes, bool swap);

/* A record of the kernel's, copied into `native`. Tracepoint payloads keep their order. */
struct pd_text pd_swap_record(struct pd_buf *native, const struct pd_events *events,
			      struct pd_text record);
