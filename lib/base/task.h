/*
 * task: function calls that other threads may make, and the crew that bounds how many threads.
 *
 * A crew counts the thread that made it, and starts the others when there is first work for them.
 * Only that thread may start and await tasks. A NULL crew is that thread alone.
 */
#pragma once

#include "base/alloc.h"

#include <sys/queue.h>

enum {
	PD_MAX_JOBS = 1024
};

/* It lasts, with its threads, as long as the process. */
struct pd_crew *pd_crew_new(unsigned size);
unsigned pd_crew_size(const struct pd_crew *crew);
/* How many CPUs this process may run on. */
unsigned pd_usable_cpus(void);

/* A free thread takes the oldest of the most urgent tasks. */
enum pd_urgency {
	PD_NEEDED_NOW,
	PD_NEEDED_SOON,
	PD_NEEDED_LATE, /* and it may take long */
	PD_URGENCIES,
};

/* A zeroed task is not running. */
struct pd_task {
	struct pd_crew *crew; /* NULL unless it is still to be awaited */
	void (*work)(void *context);
	void *context;
	TAILQ_ENTRY(pd_task) in_queue;
	enum pd_urgency urgency;
	_Atomic bool has_begun, is_done;
};

/* The context belongs to the task until it is awaited. */
void pd_task_start(struct pd_task *task, struct pd_crew *crew, enum pd_urgency urgency,
		   void (*work)(void *context), void *context);
/* If no other thread has begun it, this one does it. Otherwise it does others like it meanwhile. */
void pd_task_await(struct pd_task *task);

static inline bool pd_task_is_queued(const struct pd_task *task)
{
	return task->crew && !task->has_begun;
}

/* Whether awaiting it would take no time. */
static inline bool pd_task_is_done(const struct pd_task *task)
{
	return !task->crew || task->is_done;
}

/* Does each part, numbered from 0, on whichever thread is free. Returns when all are done. */
void pd_do_parts(struct pd_crew *crew, size_t count, void (*work)(void *context, size_t number),
		 void *context);

/* How many parts of that size so many items make. */
static inline size_t pd_count_parts(size_t items, size_t size)
{
	return (items + size - 1) / size;
}
