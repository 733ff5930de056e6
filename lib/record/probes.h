/*
 * probes: the events uprobe:PATH:FUNCTION, uretprobe:PATH:FUNCTION and usdt:PATH:PROVIDER:NAME.
 *
 * They go through the kernel's uprobe PMU, so each lasts only as long as its descriptor.
 */
#pragma once

#include "record/options.h"

#if defined(__x86_64__) || defined(__i386__)
#define PD_CALLS_PUSH_RETURN true
#else
#define PD_CALLS_PUSH_RETURN false
#endif

/* The length of the probe that starts a list of events, or 0 if it starts with something else. */
size_t pd_probe_length(struct pd_text list);
/* Completes an event that has the text of a probe as its name. */
bool pd_parse_probe(struct pd_event_spec *event, struct pd_event_specs *list, struct pd_diag *diag);
/* As pd_open_attr, for one of its sites. */
int pd_open_probe(const struct pd_event_spec *event, size_t site, int pid, int cpu, unsigned flags);

static inline bool pd_is_probe(const struct pd_event_spec *event)
{
	return event->probe.path;
}

/*
 * At its entry a function has no frame yet, so a frame-pointer chain skips its caller. Such samples
 * therefore also record the top word of the stack, which the event's attr does not show.
 */
static inline bool pd_probe_peeks_at_caller(const struct pd_event_spec *event)
{
	return PD_CALLS_PUSH_RETURN && pd_is_probe(event) && event->probe.kind == PD_PROBE_ENTRY &&
	       (event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) ==
		       PERF_SAMPLE_CALLCHAIN;
}

/*
 * A probe cannot be inherited: the kernel would read its path from the memory of the thread that
 * forks, and fail the fork. So it is set on whole CPUs, and the samples of other processes are
 * dropped.
 */
static inline bool pd_probe_is_widened(const struct pd_event_spec *event,
				       const struct pd_recorder_options *options)
{
	return pd_is_probe(event) && event->attr.inherit && !pd_records_cpus(options);
}
