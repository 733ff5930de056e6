#include "record/unsampled.h"

#include "base/clock.h"
#include "record/attrs.h"
#include "record/privilege.h"

#include <inttypes.h>

enum {
	/* Fewer brief threads than this, or fewer periods in them, are noise. */
	LEAST_THREADS = 10,
	LEAST_PERIODS = 4,
	LEAST_SHARE = 3, /* one part in so many of the count must be in no sample */
};

static void forget_start(struct pd_unsampled *unsampled, int pid)
{
	free(pd_map_pointer(&unsampled->starting, pid));
	pd_map_set(&unsampled->starting, pid, 0);
}

void pd_unsampled_note_map(struct pd_unsampled *unsampled, int pid)
{
	unsampled->has_seen_map = true;
	forget_start(unsampled, pid);
}

void pd_unsampled_note_exec(struct pd_unsampled *unsampled, int pid, struct pd_text name)
{
	forget_start(unsampled, pid);
	pd_map_set(&unsampled->starting, pid, (uintptr_t)pd_format("%.*s", PD_TEXT_ARGS(name)));
}

static bool follows_threads(const struct pd_recorder_options *options)
{
	return !pd_records_cpus(options) && options->events.all.items->attr.inherit;
}

/* At an exec that changes privileges, the kernel ends the events and reports that as an exit. */
void pd_unsampled_note_exit(struct pd_unsampled *unsampled, const struct pd_counters *counters,
			    int tid)
{
	bool is_target = pd_map_get(&counters->rank_of_thread, tid);
	PD_AUTO_FREE char *name = pd_map_pointer(&unsampled->starting, tid);

	pd_map_set(&unsampled->starting, tid, 0);
	if (name && (is_target || follows_threads(counters->options)) &&
	    !unsampled->unfollowed_count++)
		unsampled->first_unfollowed = PD_MOVE(name);
}

static void say_unfollowed(const struct pd_unsampled *unsampled, const struct pd_counters *counters)
{
	bool is_command = pd_records_command(counters->options) && !unsampled->has_seen_map;
	PD_LOCAL(pd_buf) who = { 0 };

	pd_put_string(&who,
		      is_command ? counters->options->command[0] : unsampled->first_unfollowed);
	if (unsampled->unfollowed_count > 1)
		pd_putf(&who, " and %" PRIu64 " more", unsampled->unfollowed_count - 1);
	pd_say(counters->diag, PD_WARNING,
	       "%s: the kernel does not allow following a program that is set-user-ID, "
	       "set-group-ID, unreadable or has file capabilities, so it and its children were "
	       "not sampled; %sattach with -p or use -a",
	       pd_buf_string(&who), pd_as_root());
}

static struct pd_tally taken_of(const struct pd_unsampled *unsampled, size_t event)
{
	return event < unsampled->taken.count ? unsampled->taken.items[event]
					      : (struct pd_tally){ 0 };
}

/* 0 if it is not known. */
static double period_of(const struct perf_event_attr *attr, struct pd_tally taken)
{
	if (!attr->freq)
		return (double)attr->sample_period;
	if (pd_attr_is_clock(attr))
		return (double)PD_NANOSECONDS / (double)attr->sample_freq;
	return taken.samples ? (double)taken.period / (double)taken.samples : 0;
}

/*
 * Each thread starts a period of its own, and what it counted since its last sample ends with it.
 */
static void say_brief_threads(const struct pd_unsampled *unsampled,
			      const struct pd_counters *counters, size_t index)
{
	const struct pd_event_spec *event = &counters->options->events.all.items[index];
	struct pd_tally taken = taken_of(unsampled, index);
	struct pd_counted read = pd_counters_read(counters, index);
	double period = period_of(&event->attr, taken), count = (double)read.count;
	double sampled = PD_MAX((double)taken.period, (double)(taken.samples + read.lost) * period);
	/*
	 * A thread loses under one period. What a mode that is left out counted is in no sample
	 * either, so then only the average loss of half a period is put down to it.
	 */
	bool is_partial = event->attr.exclude_kernel || event->attr.exclude_user;
	double lost = PD_MIN(count - sampled,
			     (double)unsampled->thread_count * period / (1 + is_partial));

	if (period <= 1 || unsampled->thread_count < LEAST_THREADS ||
	    lost < PD_MAX(count / LEAST_SHARE, LEAST_PERIODS * period))
		return;
	pd_say(counters->diag, PD_WARNING,
	       "%s: threads were too short-lived to be sampled fairly: %" PRIu64 " were "
	       "started, and ran for %.2g periods each on average; sample more often (%s), or "
	       "whole CPUs (-a)",
	       event->name, unsampled->thread_count,
	       count / period / (double)unsampled->thread_count, event->attr.freq ? "-F" : "-c");
}

/* Only uprobes and those of single system calls fire with the registers of user space. */
static void say_silent_tracepoint(const struct pd_unsampled *unsampled,
				  const struct pd_counters *counters, size_t index)
{
	const struct pd_event_spec *event = &counters->options->events.all.items[index];

	if (event->tracepoint && event->attr.exclude_kernel &&
	    !taken_of(unsampled, index).samples &&
	    !pd_text_starts(pd_text_of(event->tracepoint), PD_TEXT("syscalls/")))
		pd_say(counters->diag, PD_WARNING,
		       "%s: no samples; unless it is a uprobe, it fires in the kernel, which "
		       "was not recorded",
		       event->name);
}

void pd_unsampled_say(const struct pd_unsampled *unsampled, const struct pd_counters *counters,
		      bool has_lost_news)
{
	if (unsampled->unfollowed_count && !has_lost_news)
		say_unfollowed(unsampled, counters);
	for (size_t i = 0; i < counters->options->events.all.count; i++) {
		if (follows_threads(counters->options))
			say_brief_threads(unsampled, counters, i);
		say_silent_tracepoint(unsampled, counters, i);
	}
}

void pd_unsampled_release(struct pd_unsampled *unsampled)
{
	for (size_t i = 0; i < unsampled->starting.capacity; i++)
		free((void *)(uintptr_t)unsampled->starting.slots[i].value);
	pd_map_release(&unsampled->starting);
	free(unsampled->taken.items);
	free(unsampled->first_unfollowed);
}
