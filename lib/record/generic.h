/*
 * generic: the events that have the same name and number on every machine.
 */
#pragma once

#include "base/buf.h"

#include <linux/perf_event.h>

/* Sets type and config for a hardware, software or cache event, or a raw one such as r1c2. */
bool pd_generic_event_named(struct pd_text name, struct perf_event_attr *attr);
/* Appends the usual name of the `index`th, or gives false past the last. */
bool pd_put_generic_event(struct pd_buf *name, size_t index);
