/*
 * timeline: a whole stream, sorted into processes, threads and tracks, for the Firefox Profiler.
 *
 * The viewer adds up all the samples of a track, so a track holds one measure of one thread: its
 * time on and off a CPU, or one other event. Set `stacks.names` and zero the rest.
 */
#pragma once

#include "format/firefox/stacks.h"

enum pd_timeline_shape {
	PD_TIMELINE_SAMPLE,
	PD_TIMELINE_TRACEPOINT, /* a sample, and a marker with its fields */
	PD_TIMELINE_WAIT,       /* samples along its length, and a marker */
	PD_TIMELINE_SPAN,       /* only a marker */
};

struct pd_timeline_entry {
	uint64_t time; /* of its end, if it has a length; may be PD_NO_TIME */
	uint64_t period;
	uint32_t stack, name, fields; /* the last two are strings, of a marker */
	uint8_t shape, category;
};

enum pd_timeline_unit {
	PD_TIMELINE_COUNTS,
	PD_TIMELINE_BYTES,
	PD_TIMELINE_NANOSECONDS,
	PD_TIMELINE_THREAD_TIME, /* nanoseconds on a CPU, or off it for waits */
};

struct pd_timeline_track {
	uint32_t thread;
	pd_name event; /* PD_NONE for the thread's time */
	enum pd_timeline_unit unit;
	PD_VEC(struct pd_timeline_entry) entries;
};

/* A thread, or a process. */
struct pd_timeline_task {
	int32_t id;
	uint32_t input;
	pd_name comm;
	uint64_t start, end; /* PD_NO_TIME if not seen */
	uint32_t process;    /* of a thread */
	uint32_t living;     /* of a process: how many of its threads have not exited */
};

struct pd_timeline {
	struct pd_firefox_stacks stacks;
	PD_VEC(struct pd_timeline_track) tracks;
	PD_VEC(struct pd_timeline_task) threads, processes;
	PD_VEC(uint64_t) wall_clocks; /* by input: the offset to Unix time, or 0 */
	uint64_t clock_period;        /* of the first sample of a clock */
	uint64_t timeless;            /* the number of samples with no time */

	/* For the current input. Each map gives an index plus one. */
	struct pd_map by_pid, by_pid_and_tid, by_thread_and_event;
	struct pd_map roles; /* by event */
	bool has_clock;
	struct pd_buf scratch;
};

void pd_timeline_add(struct pd_timeline *timeline, const struct pd_record *record);
void pd_timeline_release(struct pd_timeline *timeline);

static inline uint64_t pd_timeline_start_of(const struct pd_timeline_entry *entry)
{
	return entry->shape >= PD_TIMELINE_WAIT && entry->time != PD_NO_TIME
		       ? entry->time - PD_MIN(entry->period, entry->time)
		       : entry->time;
}
