#include "record/counters.h"

#include "record/attrs.h"
#include "record/privilege.h"
#include "record/probes.h"
#include "record/refusal.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	WHOLE_CPU = -1,
	MAX_THREAD_SCANS = 8,
	GROUP_RETRIES = 8,
	MAX_READ_SIZE = 16 << 10, /* the kernel refuses a group that would need more */
};

struct pd_opening {
	int latest_fd;   /* for the members of its group */
	bool is_settled; /* the kernel has taken the attr, which may no longer change */
};

struct target {
	int tid;
	size_t cpu_index;
	size_t cgroup_turn;
	uint32_t rank;
	size_t site;       /* of a probe */
	bool is_tentative; /* a group's member that is refused is then just left unopened */
};

static void close_newest(struct pd_counters *counters, size_t kept)
{
	while (counters->all.count > kept) {
		const struct pd_counter *counter = &counters->all.items[--counters->all.count];

		pd_map_set(&counters->by_id, counter->id, 0);
		close(counter->fd);
	}
}

void pd_counters_release(struct pd_counters *counters)
{
	close_newest(counters, 0);
	pd_cgroups_release(&counters->cgroups);
	pd_rings_release(&counters->rings);
	pd_numbers_release(&counters->online);
	pd_numbers_release(&counters->processes);
	pd_map_release(&counters->by_id);
	pd_map_release(&counters->rank_of_thread);
	free(counters->all.items);
	free(counters->states.items);
}

static struct pd_event_spec *event_at(struct pd_counters *counters, uint32_t index)
{
	return index == PD_TRACKING ? &counters->tracking
				    : &counters->options->events.all.items[index];
}

static struct pd_opening *state_at(struct pd_counters *counters, uint32_t index)
{
	return &counters->states.items[index == PD_TRACKING ? counters->states.count - 1 : index];
}

static bool find_cpus(struct pd_counters *counters)
{
	PD_LOCAL(pd_buf) list = { 0 };

	if (!pd_read_value(&list, "/sys/devices/system/cpu/online") ||
	    !pd_parse_cpus(pd_buf_text(&list), &counters->online))
		return pd_fail(counters->diag,
			       "/sys/devices/system/cpu/online: cannot read; %s"
			       "run: mount -t sysfs sysfs /sys",
			       pd_as_root());
	PD_EACH (cpu, counters->options->cpus)
		if (!pd_numbers_have(&counters->online, *cpu))
			return pd_fail_usage(counters->diag,
					     "-C: CPU %d is not online; the online CPUs are %s",
					     *cpu, pd_buf_string(&list));
	return true;
}

/* Threads and maps are tracked everywhere, since any process may join a cgroup later. */
static int cgroup_of(const struct pd_counters *counters, uint32_t index, struct target target)
{
	return index == PD_TRACKING ? -1
				    : pd_cgroups_fd(&counters->cgroups, index, target.cgroup_turn);
}

static bool set_filter(const struct pd_event_spec *event, int fd, struct pd_diag *diag)
{
	return !event->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter) ||
	       pd_fail_usage(
		       diag,
		       "%s: the kernel rejects the filter '%s'; the fields are in tracefs, in "
		       "events/%s/format",
		       event->name, event->filter, event->tracepoint ?: "*/*");
}

/* -1 and errno, after trying all that the event may fall back to. */
static int open_descriptor(struct pd_counters *counters, uint32_t index, struct target target,
			   int cpu, bool may_fall_back)
{
	struct pd_event_spec *event = event_at(counters, index);
	struct pd_opening *state = state_at(counters, index);
	bool is_member = index != PD_TRACKING && event->leader != index;
	int group_fd = is_member ? state_at(counters, event->leader)->latest_fd : -1;
	int cgroup_fd = cgroup_of(counters, index, target);
	bool in_cgroup = cgroup_fd >= 0;

	for (;;) {
		int pid = in_cgroup ? cgroup_fd : target.tid;
		unsigned flags = in_cgroup ? PERF_FLAG_PID_CGROUP : 0;
		int fd = pd_is_probe(event) ? pd_open_probe(event, target.site, pid, cpu, flags)
					    : pd_open_attr(&event->attr, pid, cpu, group_fd, flags);
		int error = errno;

		if (fd >= 0 || state->is_settled || !may_fall_back ||
		    !pd_fall_back(event, error, &counters->options->events.texts)) {
			state->is_settled |= fd >= 0;
			errno = error;
			return state->latest_fd = fd;
		}
	}
}

/* Until then its records go nowhere, and are not counted as lost. */
static bool join_ring(struct pd_counters *counters, const struct pd_counter *counter)
{
	return !ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, counter->ring->fd) ||
	       errno == ENODEV || /* how newer kernels say that the thread has gone */
	       pd_fail_errno(counters->diag, "%s: cannot attach the event to its ring buffer",
			     event_at(counters, counter->event)->name);
}

/* A thread that has gone meanwhile is no failure. */
static bool open_counter(struct pd_counters *counters, uint32_t index, struct target target)
{
	const struct pd_ring *ring = pd_ring_at(
		&counters->rings, index == PD_TRACKING ? PD_RING_TRACKING : PD_RING_SAMPLES,
		target.cpu_index);
	struct pd_event_spec *event = event_at(counters, index);
	bool is_tentative = target.is_tentative && index != PD_TRACKING && event->leader != index;
	int fd = open_descriptor(counters, index, target, ring->cpu, !is_tentative);

	if (fd < 0 && is_tentative)
		return true;
	if (fd < 0 && errno == ENOENT && cgroup_of(counters, index, target) >= 0 &&
	    event->attr.type == PERF_TYPE_SOFTWARE)
		return pd_fail(counters->diag, "-G: that cgroup is gone, or lies in a hierarchy "
					       "without the perf_event controller");
	if (fd < 0)
		return errno == ESRCH || pd_fail_refused(counters->diag, event, target.tid, errno);
	struct pd_counter *counter = PD_SLOT(counters->all, counters->all.count);

	*counter =
		(struct pd_counter){ .fd = fd, .event = index, .ring = ring, .rank = target.rank };
	if (ioctl(fd, PERF_EVENT_IOC_ID, &counter->id))
		return pd_fail_errno(counters->diag, "%s: cannot get its id", event->name);
	pd_map_set(&counters->by_id, counter->id, counters->all.count);
	return set_filter(event, fd, counters->diag) &&
	       (index != PD_TRACKING || join_ring(counters, counter));
}

static bool serves(const struct pd_numbers *cpus, int cpu)
{
	return !cpus->count || pd_numbers_have(cpus, cpu);
}

static bool is_widened(struct pd_counters *counters, uint32_t index)
{
	return pd_probe_is_widened(event_at(counters, index), counters->options);
}

/* A probe has a counter for each site. One that is widened serves all targets. */
static bool open_sites(struct pd_counters *counters, uint32_t index, struct target target)
{
	size_t count = event_at(counters, index)->probe.sites.count ?: 1;

	if (is_widened(counters, index)) {
		if (target.rank > 1)
			return true;
		target.tid = WHOLE_CPU;
		target.rank = UINT32_MAX;
	}
	for (; target.site < count; target.site++)
		if (!open_counter(counters, index, target))
			return false;
	return true;
}

/* Clears `is_whole` if a leader was opened and one of its members was not. */
static bool try_samplers(struct pd_counters *counters, struct target target, bool *is_whole)
{
	int cpu = counters->online.items[target.cpu_index];

	for (uint32_t i = 0; i < counters->options->events.all.count; i++) {
		const struct pd_event_spec *event = event_at(counters, i);
		bool is_member = event->leader != i;

		state_at(counters, i)->latest_fd = -1;
		/* A wait that begins on a CPU of -C may end on any. */
		if (!(serves(&counters->options->cpus, cpu) ||
		      pd_is_wait_start(counters->options, i)) ||
		    !serves(&event->cpus, cpu) ||
		    (is_member && state_at(counters, event->leader)->latest_fd < 0))
			continue;
		if (!open_sites(counters, i, target))
			return false;
		*is_whole &= !is_member || state_at(counters, i)->latest_fd >= 0;
	}
	return true;
}

/* A member is also refused if its thread has exited or forked since the leader was opened. */
static bool open_samplers(struct pd_counters *counters, struct target target)
{
	size_t known = counters->all.count;

	for (int retries = pd_attaches(counters->options) ? GROUP_RETRIES : 0;; retries--) {
		bool is_whole = true;

		target.is_tentative = retries;
		if (!try_samplers(counters, target, &is_whole))
			return false;
		if (is_whole || !retries)
			return true;
		close_newest(counters, known);
	}
}

static bool open_in_cgroups(struct pd_counters *counters, struct target target)
{
	for (; target.cgroup_turn < pd_cgroups_per_event(&counters->cgroups); target.cgroup_turn++)
		if (!open_samplers(counters, target))
			return false;
	return true;
}

/* Maps are tracked on every CPU, whichever are sampled. */
static bool open_target(struct pd_counters *counters, int tid, bool is_sampled)
{
	struct target target = { .tid = tid, .rank = counters->rank_of_thread.count + 1 };

	pd_map_set(&counters->rank_of_thread, (uint32_t)tid, target.rank);
	for (; target.cpu_index < counters->online.count; target.cpu_index++)
		if ((is_sampled && !open_in_cgroups(counters, target)) ||
		    !open_counter(counters, PD_TRACKING, target))
			return false;
	return true;
}

/* With -t, the other threads are tracked too: any of them may map a library. */
static bool open_new_threads(struct pd_counters *counters)
{
	const struct pd_numbers *chosen = &counters->options->tids;

	PD_EACH (pid, counters->processes) {
		PD_LOCAL(pd_numbers) tids = pd_list_tasks(*pid);

		PD_EACH (tid, tids)
			if (!pd_map_get(&counters->rank_of_thread, *tid) &&
			    !open_target(counters, *tid,
					 !chosen->count || pd_numbers_have(chosen, *tid)))
				return false;
	}
	return true;
}

/* Most users have an agent or a session manager that only root may record. */
static bool add_users_processes(struct pd_counters *counters)
{
	struct perf_event_attr probe = pd_idle_attr(counters->options);
	PD_AUTO_FREE char *remedy = pd_ptrace_remedy();
	size_t refused = 0;

	PD_EACH (pid, counters->options->user_pids) {
		PD_AUTO_CLOSE int fd = pd_open_attr(&probe, *pid, -1, -1, 0);

		if (fd < 0 && (errno == EACCES || errno == EPERM))
			refused++;
		else
			PD_PUSH(counters->processes, *pid);
	}
	if (refused && !counters->processes.count)
		return pd_fail(counters->diag,
			       "-u: not allowed to record any of that user's processes; %s",
			       remedy);
	if (refused)
		pd_say(counters->diag, PD_WARNING,
		       "-u: not allowed to record %zu of that user's processes; %s", refused,
		       remedy);
	return true;
}

static bool attach(struct pd_counters *counters)
{
	const struct pd_recorder_options *options = counters->options;
	PD_LOCAL(pd_buf) status = { 0 };
	uint64_t pid;

	PD_EACH (id, *(options->tids.count ? &options->tids : &options->pids)) {
		if (!pd_read_value(&status, "/proc/%d/status", *id) ||
		    !pd_parse_decimal(pd_value_of_key(pd_buf_text(&status), "Tgid"), &pid))
			return pd_fail(counters->diag, "there is no %s %d",
				       options->tids.count ? "thread" : "process", *id);
		PD_PUSH(counters->processes, pid);
	}
	if (!add_users_processes(counters))
		return false;
	pd_numbers_sort(&counters->processes);
	/* A thread not yet reached may start another, which inherits nothing. So look again. */
	for (int scan = 0; scan < MAX_THREAD_SCANS; scan++) {
		size_t known = counters->rank_of_thread.count;

		if (!open_new_threads(counters))
			return false;
		if (counters->rank_of_thread.count == known)
			break;
		counters->may_overlap = scan && counters->options->events.all.items->attr.inherit;
	}
	return true;
}

static bool open_targets(struct pd_counters *counters, int command_pid)
{
	if (pd_attaches(counters->options))
		return attach(counters);
	return open_target(counters, pd_records_cpus(counters->options) ? WHOLE_CPU : command_pid,
			   true);
}

static bool check_opened(struct pd_counters *counters)
{
	if (!counters->all.count)
		return pd_fail(counters->diag, "the target has already exited");
	for (uint32_t i = 0; i < counters->options->events.all.count; i++)
		if (!state_at(counters, i)->is_settled)
			return pd_fail(
				counters->diag,
				"%s: its PMU covers none of these CPUs, or the target exited",
				event_at(counters, i)->name);
	return true;
}

bool pd_counters_open(struct pd_counters *counters, struct pd_recorder_options *options,
		      int command_pid, struct pd_diag *diag)
{
	*counters = (struct pd_counters){ .options = options, .diag = diag };
	counters->tracking = pd_tracking_event(options);
	while (counters->states.count <= options->events.all.count)
		PD_PUSH(counters->states, (struct pd_opening){ -1, false });
	return find_cpus(counters) &&
	       (!options->cgroups || pd_cgroups_open(&counters->cgroups, options, diag)) &&
	       pd_rings_map(&counters->rings, options, &counters->online, diag) &&
	       open_targets(counters, command_pid) && check_opened(counters);
}

bool pd_counters_start(struct pd_counters *counters)
{
	PD_EACH (counter, counters->all)
		if (counter->event != PD_TRACKING && !join_ring(counters, counter))
			return false;
	PD_EACH (counter, counters->all) {
		const struct perf_event_attr *attr = &event_at(counters, counter->event)->attr;

		if (attr->disabled && !attr->enable_on_exec)
			ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	return true;
}

/* Tracking goes on, for the sake of the last samples. */
void pd_counters_stop(struct pd_counters *counters)
{
	PD_EACH (counter, counters->all)
		if (counter->event != PD_TRACKING)
			ioctl(counter->fd, PERF_EVENT_IOC_DISABLE, 0);
}

bool pd_counters_have_ended(struct pd_counters *counters)
{
	bool has_widened =
		false; /* such a probe never ends, but the tracking of its targets does */

	for (uint32_t i = 0; i < counters->options->events.all.count; i++)
		has_widened |= is_widened(counters, i);
	for (; counters->first_alive < counters->all.count; counters->first_alive++) {
		const struct pd_counter *counter = &counters->all.items[counters->first_alive];
		struct pollfd probe = { .fd = counter->fd };

		if ((counter->event == PD_TRACKING ? has_widened
						   : !is_widened(counters, counter->event)) &&
		    poll(&probe, 1, 0) <= 0)
			return false;
	}
	return true;
}

/* Adds what the counter has counted and lost. With :S, the kernel tells of its whole group. */
static void add_reading(struct pd_counted *total, const struct pd_counter *counter, uint64_t format)
{
	uint64_t words[MAX_READ_SIZE / sizeof(uint64_t)];
	ssize_t size = read(counter->fd, words, sizeof(words));
	size_t count = size > 0 ? size / sizeof(*words) : 0;
	bool has_id = format & PERF_FORMAT_ID, has_lost = format & PERF_FORMAT_LOST;
	size_t stride = 1 + has_id + has_lost;

	for (size_t at = format & PERF_FORMAT_GROUP ? 1 : 0; at + stride <= count; at += stride) {
		if (has_id && words[at + 1] != counter->id)
			continue;
		total->count += words[at];
		total->lost += has_lost ? words[at + stride - 1] : 0;
		total->id = counter->id;
	}
}

struct pd_counted pd_counters_read(const struct pd_counters *counters, uint32_t event)
{
	const struct pd_event_spec *spec = event == PD_TRACKING
						   ? &counters->tracking
						   : &counters->options->events.all.items[event];
	struct pd_counted total = { 0 };

	PD_EACH (counter, counters->all)
		if (counter->event == event)
			add_reading(&total, counter, spec->attr.read_format);
	return total;
}

uint64_t pd_counters_first_id(const struct pd_counters *counters)
{
	PD_EACH (counter, counters->all)
		if (!counter->event)
			return counter->id;
	return 0;
}

void pd_counters_note_heir(struct pd_counters *counters, uint64_t id, int tid)
{
	const struct pd_counter *reporter = pd_counter_with_id(counters, id);

	if (counters->may_overlap && reporter && !pd_counter_is_outranked(counters, reporter, tid))
		pd_map_set(&counters->rank_of_thread, tid, reporter->rank);
}

void pd_counters_note_exit(struct pd_counters *counters, int tid)
{
	pd_map_set(&counters->rank_of_thread, tid, 0);
}
