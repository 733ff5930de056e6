/*
 * task: one function call on another thread, or on this one if no thread can be had.
 *
 * All zeros is a task that is not running. Until it is awaited, its context belongs to it.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct pd_task {
	pthread_t thread;
	bool has_thread;
};

static inline void pd_task_start(struct pd_task *task, void *(*work)(void *), void *context)
{
	task->has_thread = !pthread_create(&task->thread, NULL, work, context);
	if (!task->has_thread)
		work(context);
}

static inline void pd_task_await(struct pd_task *task)
{
	if (task->has_thread)
		pthread_join(task->thread, NULL);
	task->has_thread = false;
}
