/*
 * running: which of an input's threads are on a CPU. A zeroed struct is empty.
 *
 * Only records other than samples change it, so a filter earlier in a pipeline makes no difference.
 */
#pragma once

#include "base/map.h"

struct pd_record;

struct pd_running_threads {
	bool is_known; /* the input has switch records, or was recorded so as to have them */
	uint64_t count, cpus;
	/*
	 * An exec ends other threads without any record of them. So each process with running
	 * threads has a serial number, and a thread counts as running only while it has the same
	 * number.
	 */
	struct pd_map threads;   /* by pid and tid: the serial */
	struct pd_map processes; /* by pid: the serial, and below it how many run */
	uint32_t last_serial;
};

void pd_running_threads_feed(struct pd_running_threads *running, const struct pd_record *record);
/* How many ran when the sample was taken, counting its own thread. 0 if not known. */
uint64_t pd_parallelism(const struct pd_running_threads *running, const struct pd_record *sample);
void pd_running_threads_release(struct pd_running_threads *running);
