/*
 * breakpoints: the events that watch an address, written mem:ADDRESS[/BYTES][:ACCESS].
 */
#pragma once

#include "record/event_specs.h"

/* How much of `text` is a breakpoint, without its terms and modifiers. 0 if it starts with none. */
size_t pd_breakpoint_length(struct pd_text text);
/* `text` is just that much. A mistake fails the diag as bad usage. */
bool pd_parse_breakpoint(struct pd_text text, struct perf_event_attr *attr, struct pd_diag *diag);
