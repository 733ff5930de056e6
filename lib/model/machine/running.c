#include "model/machine/running.h"

#include "model/info.h"
#include "model/record.h"

static uint64_t key_of(int32_t pid, int32_t tid)
{
	return (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid;
}

static bool runs(const struct pd_running_threads *running, int32_t pid, int32_t tid)
{
	uint64_t serial = pd_map_get(&running->threads, key_of(pid, tid));

	return serial && serial == pd_map_get(&running->processes, (uint32_t)pid) >> 32;
}

/* The idle task never counts. */
static void set_running(struct pd_running_threads *running, int32_t pid, int32_t tid,
			bool is_running)
{
	if (tid <= 0 || runs(running, pid, tid) == is_running)
		return;
	uint64_t process = pd_map_get(&running->processes, (uint32_t)pid);

	if (!process) {
		running->last_serial = running->last_serial % UINT32_MAX + 1;
		process = (uint64_t)running->last_serial << 32;
	}
	process = is_running ? process + 1 : process - 1;
	running->count = is_running ? running->count + 1 : running->count - 1;
	pd_map_set(&running->processes, (uint32_t)pid, (uint32_t)process ? process : 0);
	pd_map_set(&running->threads, key_of(pid, tid), is_running ? process >> 32 : 0);
}

void pd_running_threads_feed(struct pd_running_threads *running, const struct pd_record *record)
{
	/* Tools list what was there before them at the time 0. */
	bool happened = record->time && record->time != PD_NO_TIME;

	if (record->kind == PD_INFO) {
		running->is_known |= pd_text_is(record->info.key, PD_INFO_SWITCHES);
		if (pd_text_is(record->info.key, PD_INFO_CPUS))
			pd_parse_decimal(record->info.value, &running->cpus);
	} else if (record->kind == PD_SWITCH) {
		running->is_known = true;
		set_running(running, record->pid, record->tid, record->switched_to == PD_RUNNING);
	} else if (record->kind == PD_EXIT) { /* no switch follows it */
		set_running(running, record->pid, record->tid, false);
	} else if (record->kind == PD_FORK && happened) {
		set_running(running, record->parent.pid, record->parent.tid, true);
	} else if (record->kind == PD_EXEC && happened) {
		running->count -= (uint32_t)pd_map_get(&running->processes, (uint32_t)record->pid);
		pd_map_set(&running->processes, (uint32_t)record->pid, 0);
		set_running(running, record->pid, record->tid, true);
	}
}

uint64_t pd_parallelism(const struct pd_running_threads *running, const struct pd_record *sample)
{
	if (!running->is_known)
		return 0;
	uint64_t count =
		running->count + (sample->tid > 0 && !runs(running, sample->pid, sample->tid));

	/* A lost switch leaves a thread running until its next. */
	return PD_MAX(1, running->cpus ? PD_MIN(count, running->cpus) : count);
}

void pd_running_threads_release(struct pd_running_threads *running)
{
	pd_map_release(&running->threads);
	pd_map_release(&running->processes);
}
