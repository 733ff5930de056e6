#include "record/sleepers.h"

enum {
	STAT_FIELDS_TO_CPU = 36 /* after the state, in /proc/TID/stat */
};

static bool is_watched(const struct pd_sleepers *sleepers, uint32_t cpu)
{
	const struct pd_numbers *cpus = &sleepers->counters->options->cpus;

	return !cpus->count || pd_numbers_have(cpus, (int)cpu);
}

static void scan_thread(const struct pd_sleepers *sleepers, struct pd_live_wait *wait, int tid)
{
	PD_LOCAL(pd_buf) stat = { 0 };
	const char *name_end = pd_read_value(&stat, "/proc/%d/task/%d/stat", wait->pid, tid)
				       ? strrchr(pd_buf_string(&stat), ')')
				       : NULL;
	struct pd_text rest = pd_text_of(name_end ? name_end + 1 : "");
	struct pd_text state = pd_take_word(&rest), last = state;
	uint64_t cpu;

	for (int i = 0; i < STAT_FIELDS_TO_CPU; i++)
		last = pd_take_word(&rest);
	if (!pd_parse_decimal(last, &cpu) || strchr("ZX", state.bytes[0]))
		return;
	wait->is_known = is_watched(sleepers, cpu);
	wait->cpu = cpu;
	wait->state = state.bytes[0] == 'R' ? PD_RUNNING : PD_BLOCKED;
}

void pd_sleepers_scan(const struct pd_sleepers *sleepers)
{
	const struct pd_recorder_options *options = sleepers->counters->options;
	PD_LOCAL(pd_numbers) tids = pd_live_tasks_list(sleepers->tasks);
	PD_LOCAL(pd_numbers) in_cgroup = pd_cgroups_list_threads(&sleepers->counters->cgroups);

	PD_EACH (tid, tids) {
		struct pd_live_wait *wait = pd_live_tasks_wait(sleepers->tasks, PD_NO_ID, *tid);

		if (wait && (!options->tids.count || pd_numbers_have(&options->tids, *tid)) &&
		    (!sleepers->counters->cgroups.confine || pd_numbers_have(&in_cgroup, *tid)))
			scan_thread(sleepers, wait, *tid);
	}
}

bool pd_sleepers_take_switch(const struct pd_sleepers *sleepers, struct pd_stamp *stamp,
			     enum pd_run_state state)
{
	struct pd_live_wait *wait =
		pd_live_tasks_wait(sleepers->tasks, (int)stamp->pid, (int)stamp->tid);

	if (!wait)
		return false;
	/* A wait that began on a CPU of -C may end on another. */
	bool ends_wait = wait->is_known && wait->state != PD_RUNNING && state == PD_RUNNING;

	wait->is_known = is_watched(sleepers, stamp->cpu);
	wait->cpu = stamp->cpu;
	wait->state = state;
	if (state == PD_RUNNING || !wait->is_leaving)
		wait->sample.length = 0;
	wait->is_leaving = false;
	stamp->time = PD_MAX(stamp->time, sleepers->from);
	return wait->is_known || ends_wait;
}

static void set_time(const struct pd_event *layout, char *sample, uint64_t least)
{
	uint64_t time = PD_MAX(PD_LOAD(uint64_t, sample + layout->time_at), least);

	memcpy(sample + layout->time_at, &time, sizeof(time));
}

bool pd_sleepers_take_leaving(const struct pd_sleepers *sleepers, const struct pd_event *layout,
			      struct pd_buf *records, size_t start)
{
	char *sample = records->bytes + start;
	struct pd_live_wait *wait =
		pd_live_tasks_wait(sleepers->tasks, PD_LOAD(int32_t, sample + layout->tid_at),
				   PD_LOAD(int32_t, sample + layout->tid_at + sizeof(int32_t)));

	if (!wait ||
	    (layout->cpu_at && !is_watched(sleepers, PD_LOAD(uint32_t, sample + layout->cpu_at))))
		return false;
	set_time(layout, sample, sleepers->from);
	wait->sample.length = 0;
	pd_put(&wait->sample, sample, records->length - start);
	wait->is_leaving = true;
	return true;
}

static void put_sample(const struct pd_sleepers *sleepers, struct pd_live_wait *wait,
		       struct pd_buf *records)
{
	const struct pd_event_specs *events = &sleepers->counters->options->events;
	const struct pd_event *layout = &events->all.items[events->all.count - 1].layout;

	if (!wait->sample.length)
		return;
	set_time(layout, wait->sample.bytes, sleepers->from);
	pd_live_tasks_note_hits(sleepers->tasks, layout, pd_buf_text(&wait->sample));
	pd_put_text(records, pd_buf_text(&wait->sample));
}

void pd_sleepers_describe(const struct pd_sleepers *sleepers, struct pd_buf *records)
{
	PD_LOCAL(pd_numbers) tids = pd_live_tasks_list(sleepers->tasks);
	struct pd_stamp stamp = {
		.sample_type = sleepers->counters->options->events.all.items->attr.sample_type,
		.time = sleepers->from,
		.id = pd_counters_first_id(sleepers->counters),
	};

	PD_EACH (tid, tids) {
		struct pd_live_wait *wait = pd_live_tasks_wait(sleepers->tasks, PD_NO_ID, *tid);

		if (!wait || !wait->is_known || !pd_live_tasks_shows(sleepers->tasks, wait->pid))
			continue;
		stamp.pid = wait->pid;
		stamp.tid = *tid;
		stamp.cpu = wait->cpu;
		put_sample(sleepers, wait, records);
		pd_put_switch(records, &stamp, wait->is_leaving ? PD_RUNNING : wait->state);
	}
}
