#include "stream/waits/threads.h"

#include "model/kept_sample.h"

/* In place of a thread's place. With whole CPUs, switches go on for a moment after an exit. */
#define EXITED UINT64_MAX
/* Unsampled time is given once it is this long, and this part of the time that it arose in. */
#define LEAST_UNSAMPLED (PD_NANOSECONDS / 20)
#define LEAST_UNSAMPLED_PART 100
/* A clock's samples may be ahead of a thread's time on a CPU by this part of all its time. */
#define MOST_AHEAD_PART 64

enum whereabouts {
	NOT_KNOWN,
	JUST_BORN, /* it waits for a CPU, but may not be among the threads that are recorded */
	KNOWN,
};

struct pd_followed {
	int32_t pid, tid, cpu; /* a free place has no tid */
	enum whereabouts whereabouts;
	enum pd_run_state state;
	uint64_t since;
	uint64_t losses;  /* of the recording, as of `since` */
	bool is_recorded; /* it has had a switch or a sample */
	/* /proc, whose word is a thread's first switch, calls that running too. */
	bool may_be_queued;
	bool has_leaving, has_stack;
	struct pd_kept_sample leaving; /* waits for its switch record, and is then the stack */
	struct pd_kept_sample stack;
	struct pd_buf extras[2]; /* of the samples that it gives: a wait, and unsampled time */
	int64_t unsampled;       /* time on a CPU, less the periods of the clock's samples */
	uint64_t observed;       /* since unsampled time was last given */
};

void pd_followed_threads_init(struct pd_followed_threads *threads, struct pd_outbox *outbox,
			      struct pd_names *names)
{
	*threads = (struct pd_followed_threads){
		.outbox = outbox,
		.names = names,
		.off_cpu = pd_intern(names, PD_TEXT(PD_OFF_CPU)),
		.unsampled = pd_intern(names, PD_TEXT(PD_UNSAMPLED)),
		.no_stack = pd_intern(names, PD_TEXT(PD_NO_STACK)),
	};
	for (enum pd_run_state state = 0; state < PD_RUN_STATES; state++) {
		PD_AUTO_FREE char *symbol = pd_format("[%s]", pd_run_state_word(state).bytes);

		threads->stand_ins[state] = pd_intern(names, pd_text_of(symbol));
	}
}

void pd_followed_threads_release(struct pd_followed_threads *threads)
{
	PD_EACH (thread, threads->all) {
		pd_kept_sample_release(&thread->leaving);
		pd_kept_sample_release(&thread->stack);
		pd_buf_release(&thread->extras[0]);
		pd_buf_release(&thread->extras[1]);
	}
	free(threads->all.items);
	free(threads->free_places.items);
	free(threads->cpus.items);
	pd_map_release(&threads->places);
}

/* NULL for the idle task, one that has exited, and a record from before the watch began. */
static struct pd_followed *thread_of(struct pd_followed_threads *threads,
				     const struct pd_record *record)
{
	uint64_t place = pd_map_get(&threads->places, (uint32_t)record->tid);

	if (record->tid <= 0 || place == EXITED || !record->time || record->time == PD_NO_TIME ||
	    record->time < threads->from)
		return NULL;
	if (place)
		return &threads->all.items[place - 1];
	place = threads->free_places.count
			? threads->free_places.items[--threads->free_places.count]
			: threads->all.count;
	struct pd_followed *thread = PD_SLOT(threads->all, place);

	pd_map_set(&threads->places, (uint32_t)record->tid, place + 1);
	thread->pid = record->pid;
	thread->tid = record->tid;
	thread->whereabouts = NOT_KNOWN;
	thread->is_recorded = thread->has_leaving = thread->has_stack = false;
	thread->observed = thread->unsampled = 0;
	return thread;
}

static bool is_watched(const struct pd_followed_threads *threads, int32_t cpu)
{
	return !threads->cpus.count ||
	       ((uint32_t)cpu < threads->cpus.count && threads->cpus.items[cpu]);
}

static void give(struct pd_followed_threads *threads, struct pd_followed *thread, uint64_t time,
		 enum pd_run_state state, uint64_t period)
{
	bool has_stack = state != PD_RUNNING && thread->has_stack;
	struct pd_record *record = pd_outbox_add(
		threads->outbox, has_stack ? thread->stack.record : pd_record_of(PD_SAMPLE));

	if (!has_stack) {
		record->cpu = thread->cpu;
		record->pid = thread->pid;
		record->tid = thread->tid;
		record->sample = (struct pd_sample){ .path = threads->no_stack,
						     .symbol = threads->stand_ins[state] };
	}
	if (threads->has_comms)
		record->sample.comm = PD_NONE;
	record->time = time;
	record->sample.event = state == PD_RUNNING ? threads->unsampled : threads->off_cpu;
	record->sample.period = period;
	record->sample.count = 1;
	pd_set_state(&record->sample, state, &thread->extras[state == PD_RUNNING]);
}

static void give_unsampled(struct pd_followed_threads *threads, struct pd_followed *thread,
			   uint64_t time, uint64_t least)
{
	if (thread->unsampled <= 0 || !thread->is_recorded || !threads->has_switches ||
	    (uint64_t)thread->unsampled < PD_MAX(least, thread->observed / LEAST_UNSAMPLED_PART))
		return;
	give(threads, thread, time, PD_RUNNING, thread->unsampled);
	thread->observed = thread->unsampled = 0;
}

static void add_capped(uint64_t *sum, uint64_t more)
{
	*sum += PD_MIN(more, UINT64_MAX - *sum);
}

static void add_unsampled(struct pd_followed *thread, uint64_t more, uint64_t less)
{
	if (__builtin_add_overflow(thread->unsampled, more, &thread->unsampled) ||
	    __builtin_sub_overflow(thread->unsampled, less, &thread->unsampled))
		thread->unsampled = 0;
}

/* `is_gapless` is false if the record that ends it shows that one before it is missing. */
static void end_stretch(struct pd_followed_threads *threads, struct pd_followed *thread,
			uint64_t time, bool is_gapless)
{
	uint64_t length = time > thread->since ? time - thread->since : 0;
	bool follows_loss = thread->losses != threads->losses;

	if (thread->whereabouts == NOT_KNOWN || !length)
		return;
	if (follows_loss)
		add_capped(&threads->in_doubt, length);
	add_capped(&thread->observed, length);
	if (thread->state == PD_RUNNING) {
		add_unsampled(thread, is_gapless || !follows_loss ? length : 0, 0);
		return;
	}
	if (!threads->has_switches) /* then a new thread has only not been sampled yet */
		return;
	/* It ran at some time in between, so the stack at which it left may not be this wait's. */
	thread->has_stack &= is_gapless;
	add_capped(&threads->waited, length);
	give(threads, thread, time, thread->state, length);
}

static void begin_stretch(struct pd_followed_threads *threads, struct pd_followed *thread,
			  const struct pd_record *record, enum pd_run_state state)
{
	thread->whereabouts = is_watched(threads, record->cpu) ? KNOWN : NOT_KNOWN;
	thread->state = state;
	thread->since = record->time;
	thread->cpu = record->cpu;
	thread->losses = threads->losses;
	thread->has_stack = thread->may_be_queued = false;
}

static bool is_waiting(const struct pd_followed *thread)
{
	return thread->whereabouts == KNOWN && thread->state != PD_RUNNING;
}

static void forget(struct pd_followed_threads *threads, struct pd_followed *thread, uint64_t time,
		   uint64_t successor)
{
	if (thread->whereabouts == KNOWN)
		end_stretch(threads, thread, time, true);
	give_unsampled(threads, thread, time, 0);
	pd_map_set(&threads->places, (uint32_t)thread->tid, successor);
	thread->tid = 0;
	PD_PUSH(threads->free_places, thread - threads->all.items);
}

static void follow_switch(struct pd_followed_threads *threads, struct pd_followed *thread,
			  const struct pd_record *record)
{
	bool leaves = record->switched_to != PD_RUNNING, was_waiting = is_waiting(thread);
	/* After a loss, the sample may be that of an earlier switch. */
	bool has_leaving = thread->has_leaving && thread->losses == threads->losses;

	if (thread->whereabouts == JUST_BORN && (leaves || !is_watched(threads, record->cpu)))
		thread->whereabouts = NOT_KNOWN;
	if (thread->may_be_queued && !leaves && thread->losses == threads->losses)
		thread->state = PD_PREEMPTED;
	end_stretch(threads, thread, record->time, leaves != (thread->state != PD_RUNNING));
	begin_stretch(threads, thread, record, record->switched_to);
	thread->may_be_queued = !leaves && !thread->is_recorded;
	thread->is_recorded = true;
	thread->has_leaving = has_leaving && !leaves && !was_waiting;
	if (!leaves)
		return;
	struct pd_kept_sample spent = thread->stack;

	thread->stack = thread->leaving;
	thread->leaving = spent;
	thread->has_stack = has_leaving;
	give_unsampled(threads, thread, record->time,
		       LEAST_UNSAMPLED + 2 * PD_MIN(threads->clock_period, UINT64_MAX / 4));
}

/* A thread other than the first takes the first one's tid when it calls exec. */
static void forget_process(struct pd_followed_threads *threads, const struct pd_record *exec)
{
	PD_EACH (thread, threads->all)
		if (thread->tid && thread->pid == exec->pid)
			forget(threads, thread, exec->time, 0);
}

void pd_follow_task(struct pd_followed_threads *threads, const struct pd_record *record)
{
	/* A loss with the tid -1 is of a timer's periods, and no record is missing. */
	threads->losses += record->kind == PD_LOST && record->tid != -1;
	if ((record->kind == PD_FORK || record->kind == PD_EXEC) &&
	    pd_map_get(&threads->places, (uint32_t)record->tid) == EXITED) {
		pd_map_set(&threads->places, (uint32_t)record->tid, 0);
		if (record->kind == PD_EXEC)
			forget_process(threads, record);
	}
	struct pd_followed *thread = record->kind == PD_SWITCH || record->kind == PD_FORK ||
						     record->kind == PD_EXEC ||
						     record->kind == PD_EXIT
					     ? thread_of(threads, record)
					     : NULL;

	if (!thread)
		return;
	if (record->kind == PD_SWITCH) {
		follow_switch(threads, thread, record);
	} else if (record->kind == PD_EXIT) {
		forget(threads, thread, record->time, EXITED);
	} else if (record->kind == PD_EXEC && thread->whereabouts != KNOWN) {
		begin_stretch(threads, thread, record, PD_RUNNING);
	} else if (record->kind == PD_FORK && thread->whereabouts == NOT_KNOWN) {
		begin_stretch(threads, thread, record, PD_PREEMPTED);
		thread->whereabouts = JUST_BORN;
	}
}

/* A sample may come just before the switch to its thread, and then stands for that. */
static struct pd_followed *note_running(struct pd_followed_threads *threads,
					const struct pd_record *record)
{
	struct pd_followed *thread = thread_of(threads, record);

	if (!thread)
		return NULL;
	thread->is_recorded = true;
	thread->has_leaving &= thread->losses == threads->losses;
	end_stretch(threads, thread, record->time,
		    thread->state == PD_RUNNING || thread->losses == threads->losses);
	begin_stretch(threads, thread, record, PD_RUNNING);
	return thread;
}

uint64_t pd_follow_sample(struct pd_followed_threads *threads, const struct pd_record *record,
			  bool is_of_clock)
{
	struct pd_followed *thread = note_running(threads, record);

	if (!thread || !is_of_clock)
		return 0;
	threads->clock_period = record->sample.period;
	add_unsampled(thread, 0, record->sample.period);
	give_unsampled(threads, thread, record->time, LEAST_UNSAMPLED);
	/*
	 * The timer is the CPU's, or is handed on at a switch, so a period may be partly another's.
	 */
	uint64_t ahead = thread->unsampled < 0 ? -(uint64_t)thread->unsampled : 0;

	if (!threads->has_switches || ahead <= thread->observed / MOST_AHEAD_PART)
		return 0;
	uint64_t excess = PD_MIN(ahead, record->sample.period);

	add_unsampled(thread, excess, 0);
	return excess;
}

void pd_follow_leaving(struct pd_followed_threads *threads, const struct pd_record *record)
{
	struct pd_followed *thread = note_running(threads, record);

	if (!thread)
		return;
	pd_keep_sample(&thread->leaving, record, threads->names);
	thread->has_leaving = true;
}

void pd_follow_to_end(struct pd_followed_threads *threads, uint64_t time)
{
	PD_EACH (thread, threads->all)
		if (thread->tid)
			forget(threads, thread, PD_MAX(time, thread->since), 0);
	pd_map_release(&threads->places);
}
