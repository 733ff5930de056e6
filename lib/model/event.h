/*
 * event: what the name of an event says about it.
 */
#pragma once

#include "base/text.h"

/* "cycles" of "cycles:ppu" and "cpu/cycles/" of "cpu/cycles/u", but all of "sched:sched_switch". */
struct pd_text pd_event_without_modifiers(struct pd_text name);
/* Also without terms or PMU: "cpu-clock" of "cpu-clock/freq=99/", "cycles" of "cpu/cycles/". */
struct pd_text pd_event_stem(struct pd_text name);

bool pd_event_counts_nanoseconds(struct pd_text name);
bool pd_event_is_tracepoint(struct pd_text name);
/* An order that does not depend on the input's: CPU time, then the rest, each by name. */
int pd_event_compare(struct pd_text a, struct pd_text b);
