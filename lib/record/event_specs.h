/*
 * event_specs: parses perf's event syntax into the attrs that the kernel is given.
 *
 *	EVENT    NAME[/TERM,.../][:MODIFIERS]   or   PMU/TERM,.../[MODIFIERS]
 *	         or a probe, as in probes.h, or a breakpoint in place of NAME, as in breakpoints.h
 *	LIST     EVENT,...   with groups as [NAME]{EVENT,...}[:MODIFIERS]
 *
 * A NAME may be a shell pattern, and a tracepoint's may lack its subsystem. Invalid text is a usage
 * error. The list owns all that it points to.
 */
#pragma once

#include "base/diag.h"
#include "format/perfdata/parts.h"
#include "record/probe_sites.h"
#include "record/procfs.h"

enum pd_call_graph {
	PD_CALL_GRAPH_UNSET,
	PD_CALL_GRAPH_NONE,
	PD_CALL_GRAPH_FP,
	PD_CALL_GRAPH_DWARF,
	PD_CALL_GRAPH_LBR,
};

/* How to sample. An event's own terms override the options; 0 means unset. */
struct pd_sampling {
	uint64_t period, frequency;
	enum pd_call_graph call_graph;
	uint32_t stack_size;
	uint64_t branches; /* PERF_SAMPLE_BRANCH_ bits */
	bool says_branches;
};

struct pd_event_spec {
	struct perf_event_attr attr;
	struct pd_event layout; /* of its records, once the attr is complete */
	const char *name;
	const char *tracepoint; /* SYSTEM/NAME, or NULL */
	const char *filter;     /* or NULL */
	const char *group;      /* its name, on a group's leader; else NULL */
	size_t leader;          /* the index of its group's first event, or its own */
	struct pd_numbers cpus; /* those that its PMU serves; none means all */
	struct pd_probe probe;  /* has no path unless the event is a probe */
	struct pd_sampling sampling;
	bool wants_most_precise, is_default;
	bool reads_counters;           /* :S */
	bool lost_cycles, lost_kernel; /* what was given up as the kernel rejected it */
};

/* Where the kernel describes its events. */
struct pd_event_sources {
	const char *sysfs;   /* NULL: /sys */
	const char *tracefs; /* NULL: wherever it is mounted */
};

/* A zeroed struct is an empty list of this machine's events. */
struct pd_event_specs {
	struct pd_event_sources sources;
	PD_VEC(struct pd_event_spec) all;
	size_t last_added;  /* the first event that the latest name stood for */
	size_t last_listed; /* the first event of the latest list */
	struct pd_arena texts;
};

void pd_event_specs_release(struct pd_event_specs *list);
bool pd_event_specs_parse(struct pd_event_specs *list, struct pd_text text, struct pd_diag *diag);
/* Applies to the tracepoints of the latest list. False if it has none. */
bool pd_event_specs_filter(struct pd_event_specs *list, const char *filter);

/* "fp", "dwarf", "dwarf,BYTES", "lbr" or "no". */
bool pd_parse_call_graph(struct pd_text text, struct pd_sampling *sampling, struct pd_diag *diag);
