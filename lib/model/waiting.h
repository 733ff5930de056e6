/*
 * waiting: the names and constants for off-CPU time that the recorder, stages and views share.
 */
#pragma once

#include "model/extras.h"

/* Events. Their periods are nanoseconds. */
#define PD_OFF_CPU "off-cpu"
#define PD_UNSAMPLED "cpu-unsampled" /* time on a CPU that no clock sample covers */
#define PD_WALL "wall"               /* those two and the clock, combined */
/* pd-record's sample of a thread as it leaves a CPU. Readers turn it into PD_OFF_CPU. */
#define PD_WAIT_START "off-cpu-start"

/* The name=value field that holds the word for an enum pd_run_state. */
#define PD_STATE "state"
/* A field of a clock sample: how much of its period the thread was not really running. */
#define PD_EXCESS "excess"
/* The path of a sample that has only its state for a symbol, as in [blocked]. */
#define PD_NO_STACK "[no stack]"

/* Keys of #info in pd-record's recordings. The first precedes the events. */
#define PD_INFO_WAITS_FROM "off_cpu_from"   /* in seconds: when watching the threads began */
#define PD_INFO_WAITS_UNTIL "off_cpu_until" /* and when that ended */
#define PD_INFO_WAITS_CPUS "off_cpu_cpus"   /* with -C: their numbers, joined by commas */

enum pd_run_state {
	PD_RUNNING,
	PD_BLOCKED,
	PD_PREEMPTED,
	PD_RUN_STATES,
};

static inline struct pd_text pd_run_state_word(enum pd_run_state state)
{
	return state == PD_RUNNING   ? PD_TEXT("running")
	       : state == PD_BLOCKED ? PD_TEXT("blocked")
				     : PD_TEXT("preempted");
}

/* What a clock's sample adds to its thread's wall-clock time. */
static inline uint64_t pd_without_excess(uint64_t period, struct pd_text extras)
{
	struct pd_extra extra;
	uint64_t excess;

	if (pd_find_extra(extras, PD_TEXT(PD_EXCESS), &extra) &&
	    pd_parse_decimal(extra.value, &excess))
		return period - PD_MIN(excess, period);
	return period;
}
