#include "base/task.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

enum {
	/* Going to sleep and being woken takes longer than most waits for a task or its end. */
	YIELDS_BEFORE_SLEEP = 100,
	MOST_CPUS = 1 << 13,
	/* A thread's stack and heap reserve about an eighth of this. */
	ADDRESS_SPACE_PER_THREAD = 1 << 30,
};

struct pd_crew {
	unsigned size;
	PD_VEC(pthread_t) threads;
	pthread_mutex_t lock; /* over all below */
	pthread_cond_t has_work, has_result;
	TAILQ_HEAD(, pd_task) waiting[PD_URGENCIES];
	size_t unfinished;
	_Atomic size_t not_begun; /* it may be read without the lock */
};

struct pd_crew *pd_crew_new(unsigned size)
{
	struct pd_crew *crew = PD_NEW(pd_crew);
	struct rlimit space = { .rlim_cur = RLIM_INFINITY };

	getrlimit(RLIMIT_AS, &space);
	crew->size = PD_MIN((rlim_t)size, 1 + space.rlim_cur / ADDRESS_SPACE_PER_THREAD);
	for (size_t i = 0; i < PD_URGENCIES; i++)
		TAILQ_INIT(&crew->waiting[i]);
	pthread_mutex_init(&crew->lock, NULL);
	pthread_cond_init(&crew->has_work, NULL);
	pthread_cond_init(&crew->has_result, NULL);
	return crew;
}

unsigned pd_crew_size(const struct pd_crew *crew)
{
	return crew ? crew->size : 1;
}

unsigned pd_usable_cpus(void)
{
	cpu_set_t cpus[MOST_CPUS / CPU_SETSIZE];

	return sched_getaffinity(0, sizeof(cpus), cpus) ? 1 : CPU_COUNT_S(sizeof(cpus), cpus);
}

/* NULL if none is waiting. */
static struct pd_task *most_urgent(struct pd_crew *crew)
{
	struct pd_task *task = NULL;

	for (size_t i = 0; !task && i < PD_URGENCIES; i++)
		task = TAILQ_FIRST(&crew->waiting[i]);
	return task;
}

/* The lock is held before and after. */
static void do_task(struct pd_crew *crew, struct pd_task *task)
{
	TAILQ_REMOVE(&crew->waiting[task->urgency], task, in_queue);
	task->has_begun = true;
	crew->not_begun--;
	pthread_mutex_unlock(&crew->lock);
	task->work(task->context);
	pthread_mutex_lock(&crew->lock);
	crew->unfinished--;
	task->is_done = true;
	pthread_cond_signal(&crew->has_result);
}

/* The lock is held before and after. There may still be no task. */
static void await_work(struct pd_crew *crew)
{
	pthread_mutex_unlock(&crew->lock);
	for (int i = 0; i < YIELDS_BEFORE_SLEEP && !crew->not_begun; i++)
		sched_yield();
	pthread_mutex_lock(&crew->lock);
	if (!crew->not_begun)
		pthread_cond_wait(&crew->has_work, &crew->lock);
}

static void *serve(void *context)
{
	struct pd_crew *crew = context;

	pthread_mutex_lock(&crew->lock);
	for (;;) {
		struct pd_task *task = most_urgent(crew);

		if (task)
			do_task(crew, task);
		else
			await_work(crew);
	}
	return NULL;
}

/*
 * The kernel may queue a new thread behind the one that made it, and move it only some ticks later,
 * when a short run is over. So it starts on another CPU, and is then set free.
 */
static bool start_elsewhere(struct pd_crew *crew, pthread_t *thread)
{
	cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE] = { 0 }, others[PD_COUNT(allowed)];
	pthread_attr_t attributes;

	sched_getaffinity(0, sizeof(allowed), allowed);
	memcpy(others, allowed, sizeof(others));
	CPU_CLR_S(sched_getcpu(), sizeof(others), others);
	if (!CPU_COUNT_S(sizeof(others), others))
		return false;
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(others), others);
	bool has_started = !pthread_create(thread, &attributes, serve, crew);

	pthread_attr_destroy(&attributes);
	if (has_started)
		pthread_setaffinity_np(*thread, sizeof(allowed), allowed);
	return has_started;
}

void pd_task_start(struct pd_task *task, struct pd_crew *crew, enum pd_urgency urgency,
		   void (*work)(void *context), void *context)
{
	pthread_t thread;

	if (pd_crew_size(crew) == 1)
		return work(context);
	*task = (struct pd_task){
		.crew = crew, .work = work, .context = context, .urgency = urgency
	};
	pthread_mutex_lock(&crew->lock);
	TAILQ_INSERT_TAIL(&crew->waiting[urgency], task, in_queue);
	crew->not_begun++;
	bool lacks_thread = ++crew->unfinished > crew->threads.count;

	pthread_mutex_unlock(&crew->lock);
	pthread_cond_signal(&crew->has_work);
	/* If no thread can be had, the task is done when it is awaited. */
	if (lacks_thread && crew->threads.count + 1 < crew->size &&
	    (start_elsewhere(crew, &thread) || !pthread_create(&thread, NULL, serve, crew)))
		PD_PUSH(crew->threads, thread);
}

void pd_task_await(struct pd_task *task)
{
	struct pd_crew *crew = PD_MOVE(task->crew);

	if (!crew)
		return;
	pthread_mutex_lock(&crew->lock);
	if (!task->has_begun)
		do_task(crew, task);
	/* A less urgent task may take long, and a more urgent one is for the next free thread. */
	while (!task->is_done && !TAILQ_EMPTY(&crew->waiting[task->urgency]))
		do_task(crew, TAILQ_FIRST(&crew->waiting[task->urgency]));
	pthread_mutex_unlock(&crew->lock);
	for (int i = 0; i < YIELDS_BEFORE_SLEEP && !task->is_done; i++)
		sched_yield();
	if (task->is_done)
		return;
	pthread_mutex_lock(&crew->lock);
	while (!task->is_done)
		pthread_cond_wait(&crew->has_result, &crew->lock);
	pthread_mutex_unlock(&crew->lock);
}

struct parts {
	void (*work)(void *context, size_t number);
	void *context;
	size_t count;
	_Atomic size_t claimed;
};

static void claim_parts(void *context)
{
	struct parts *parts = context;

	for (size_t number; (number = parts->claimed++) < parts->count;)
		parts->work(parts->context, number);
}

void pd_do_parts(struct pd_crew *crew, size_t count, void (*work)(void *context, size_t number),
		 void *context)
{
	struct parts parts = { work, context, .count = count };
	size_t threads = PD_MIN((size_t)pd_crew_size(crew), count);
	PD_AUTO_FREE struct pd_task *tasks = pd_alloc(threads, sizeof(*tasks));

	for (size_t i = 1; i < threads; i++)
		pd_task_start(&tasks[i], crew, PD_NEEDED_NOW, claim_parts, &parts);
	claim_parts(&parts);
	for (size_t i = 1; i < threads; i++)
		pd_task_await(&tasks[i]);
}
