/*
 * attrs: decides what each event's samples hold, and what to fall back on if the kernel rejects it.
 *
 * All events agree on the fields that identify a record (TID, TIME, CPU, IDENTIFIER), so any
 * record's time can be read without knowing its event.
 */
#pragma once

#include "record/options.h"

/* Adds the default event if there is none. */
bool pd_complete_attrs(struct pd_recorder_options *options, struct pd_diag *diag);
/* An event that takes no samples, on the recording's clock. */
struct perf_event_attr pd_idle_attr(const struct pd_recorder_options *options);
/* The event that reports threads and memory mappings. */
struct pd_event_spec pd_tracking_event(const struct pd_recorder_options *options);

/* Changes the event to the next best alternative after this errno. False if there is none. */
bool pd_fall_back(struct pd_event_spec *event, int error, struct pd_arena *texts);
/* The descriptor, or -1 and errno. */
int pd_open_attr(struct perf_event_attr *attr, int pid, int cpu, int group_fd, unsigned flags);
/* Prints the event's attr at level PD_DETAIL. */
void pd_describe_attr(const struct pd_event_spec *event, struct pd_diag *diag);

static inline bool pd_attr_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Whether it is a software event, tracepoint or breakpoint. Those have no branch stacks. */
static inline bool pd_attr_lacks_pmu(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
	       attr->type == PERF_TYPE_BREAKPOINT;
}
