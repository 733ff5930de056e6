/*
 * swap: brings what a machine of the other byte order wrote into this one's, once, on the way in.
 */
#pragma once

#include "base/buf.h"
#include "format/perfdata/events.h"

/* From an attr of any size: absent fields are zero, and unknown ones are left behind. */
struct perf_event_attr pd_attr_of(struct pd_text bytes, bool swap);

/* A record of the kernel's, copied into `native`. Tracepoint payloads keep their order. */
struct pd_text pd_swap_record(struct pd_buf *native, const struct pd_events *events,
			      struct pd_text record);
