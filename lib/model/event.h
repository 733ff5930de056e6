/*
 * event: what the name of an event, and the details in its #event line, say about it.
 */
#pragma once

#include "base/text.h"

/* "cycles" of "cycles:ppu" and "cpu/cycles/" of "cpu/cycles/u", but all of "sched:sched_switch". */
struct pd_text pd_event_without_modifiers(struct pd_text name);
/* Also without terms or PMU: "cpu-clock" of "cpu-clock/freq=99/", "cycles" of "cpu/cycles/". */
struct pd_text pd_event_stem(struct pd_text name);

/*
 * "cycles/P" of "cpu_core/cycles/P", the same for both PMUs of a hybrid CPU. Empty without a PMU.
 */
struct pd_text pd_event_without_pmu(struct pd_text name);
/* "sched_switch" of "sched:sched_switch". Empty if it is not a tracepoint. */
struct pd_text pd_event_without_subsystem(struct pd_text name);

/* The details that later stages act on. */
#define PD_EVENT_UNIT "unit"
#define PD_EVENT_SOURCE "from"     /* the other tool's format that it was read from */
#define PD_EVENT_DEFAULT "default" /* that tool would show this event first */

#define PD_EVENT_WEIGHT "weight" /* in totals: the field that was summed as the period */
/* Lists of the tracepoint's fields that are not numbers, though they may look like numbers. */
#define PD_EVENT_ADDRESSES "addresses"
#define PD_EVENT_TEXTS "texts"
#define PD_EVENT_TRACEPOINT "tracepoint" /* its name, if only simpleperf's own list gives that */

#define PD_UNIT_NANOSECONDS "ns"
#define PD_UNIT_COUNT "count"

/* The value of the detail with that name, or empty. */
struct pd_text pd_event_detail(struct pd_text details, const char *name);
/* The unit of the event's periods. Empty for a plain count. */
struct pd_text pd_event_unit(struct pd_text name, struct pd_text details);
bool pd_event_is_tracepoint(struct pd_text name);
/* cpu-clock or task-clock. */
bool pd_event_is_clock(struct pd_text name);
/* The event of perf record --off-cpu. */
bool pd_event_is_perfs_off_cpu(struct pd_text name);
/* An order that does not depend on the input's: CPU time, then the rest, each by name. */
int pd_event_compare(struct pd_text a, struct pd_text b);

/* Folded stacks have no event name. Their event is "folded" or, in a diff, "before" and "after". */
#define PD_FOLDED "folded"
#define PD_FOLDED_BEFORE "before"
#define PD_FOLDED_AFTER "after"
/* The name=value field that holds the exact value, if that is not a whole number. */
#define PD_FOLDED_FRACTION "exact"

static inline bool pd_event_is_folded(struct pd_text details)
{
	return pd_text_is(pd_event_detail(details, PD_EVENT_SOURCE), PD_FOLDED);
}
