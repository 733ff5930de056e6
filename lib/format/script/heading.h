/*
 * heading: the columns that start a sample in the text of perf script.
 *
 *     COMM PID/TID [CPU] MISC TIME: PERIOD EVENT:
 *
 * Any column may be missing, and a comm may look like the other columns. So each place where the
 * comm could end is tried, and the interpretation that best fits perf's order and widths wins.
 */
#pragma once

#include "model/record.h"

enum pd_heading_column {
	PD_HAS_COMM = 1 << 0,
	PD_HAS_MISC = 1 << 1,
	PD_HAS_PERIOD = 1 << 2,
	PD_HAS_TID = 1 << 3,
	PD_HAS_PID = 1 << 4,
	PD_HAS_CPU = 1 << 5,
	PD_HAS_EVENT = 1 << 6,
	PD_HAS_TIME = 1 << 7,
};

#define PD_SIDE_RECORD "PERF_RECORD_" /* stands for the event in what --show-*-events adds */

struct pd_heading {
	unsigned columns; /* a set of enum pd_heading_column */
	struct pd_text comm, event, rest;
	int32_t pid, tid, cpu;
	enum pd_mode mode;
	uint64_t time, period;
	bool comm_is_padded; /* as it is unless a stack follows */
	bool is_aligned;     /* every column is as wide as perf makes it */
	bool is_sure;        /* otherwise it is a heading only if frames follow */
	bool is_ambiguous;
};

/* What a line with no columns says. */
static inline struct pd_heading pd_empty_heading(void)
{
	return (struct pd_heading){ .rest = PD_TEXT(""),
				    .pid = PD_NO_ID,
				    .tid = PD_NO_ID,
				    .cpu = PD_NO_ID,
				    .time = PD_NO_TIME,
				    .period = 1 };
}

static inline void pd_heading_set_task(const struct pd_heading *heading, struct pd_record *record)
{
	record->time = heading->time;
	record->cpu = heading->cpu;
	record->pid = heading->pid;
	record->tid = heading->tid;
}

/* `usual` is the columns of the sample before, or 0. They decide ambiguous cases. */
bool pd_parse_heading(struct pd_text line, unsigned usual, struct pd_heading *heading);
