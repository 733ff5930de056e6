/*
 * breakpoints: the events that watch an address, written mem:ADDRESS[/BYTES][:ACCESS].
 */
#pragma once

#include "record/event_specs.h"

/*
 * The length of the breakpoint that starts `text`, without terms and modifiers. 0 if there is none.
 */
size_t pd_breakpoint_length(struct pd_text text);
/* `text` is exactly the part that pd_breakpoint_length measured. Invalid text is a usage error. */
bool pd_parse_breakpoint(struct pd_text text, struct perf_event_attr *attr, struct pd_diag *diag);
