#include "record/tasks.h"

#include <errno.h>
#include <signal.h>

enum {
	COMM_SIZE = 64 /* /proc shows more of a kernel thread's name than the usual 16 bytes */
};

struct thread {
	struct pd_live_process *process;
	char comm[COMM_SIZE];
	bool has_ended;
};

#define EACH_TAKEN(slot, map)                                                                      \
	for (const struct pd_map_slot *slot =                                                      \
		     (map).slots; /* NOLINT(bugprone-macro-parentheses) */                         \
	     (slot) && (slot) < (map).slots + (map).capacity; (slot)++)                            \
		if ((slot)->value)

static void *pointer_in(const struct pd_map_slot *slot)
{
	return (void *)(uintptr_t)slot->value;
}

static void free_thread(struct pd_tasks *tasks, struct thread *thread)
{
	struct pd_live_process *process = thread->process;

	free(thread);
	if (--process->thread_count)
		return;
	if (pd_tasks_process(tasks, process->pid) == process)
		pd_map_set(&tasks->processes, process->pid, 0);
	pd_space_release(&process->space);
	free(process);
}

static void forget_thread(struct pd_tasks *tasks, int tid)
{
	struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	pd_map_set(&tasks->threads, tid, 0);
	if (thread)
		free_thread(tasks, thread);
}

void pd_tasks_release(struct pd_tasks *tasks)
{
	EACH_TAKEN(slot, tasks->threads)
	free_thread(tasks, pointer_in(slot));
	pd_map_release(&tasks->threads);
	pd_map_release(&tasks->processes);
	free(tasks->ended.items);
	free(tasks->ended_earlier.items);
}

static struct thread *thread_of(struct pd_tasks *tasks, int pid, int tid)
{
	struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	if (thread && thread->process == pd_tasks_process(tasks, pid))
		return thread;
	forget_thread(tasks, tid);
	thread = PD_NEW(thread);
	thread->process = pd_tasks_process(tasks, pid) ?: PD_NEW(pd_live_process);
	thread->process->pid = pid;
	thread->process->thread_count++;
	pd_map_set(&tasks->processes, pid, (uintptr_t)thread->process);
	pd_map_set(&tasks->threads, tid, (uintptr_t)thread);
	return thread;
}

void pd_tasks_name(struct pd_tasks *tasks, int pid, int tid, struct pd_text comm, bool is_exec)
{
	struct thread *thread = thread_of(tasks, pid, tid);

	memset(thread->comm, 0, sizeof(thread->comm));
	memcpy(thread->comm, comm.bytes, PD_MIN(comm.length, sizeof(thread->comm) - 1));
	if (!is_exec)
		return;
	thread->has_ended = false; /* another thread's exec ends the first and takes its number */
	pd_space_release(&thread->process->space);
}

void pd_tasks_fork(struct pd_tasks *tasks, int pid, int tid, int parent_pid, int parent_tid)
{
	forget_thread(tasks, tid);
	if (pid != parent_pid)
		pd_map_set(&tasks->processes, pid, 0);
	struct thread *child = thread_of(tasks, pid, tid);
	const struct thread *parent = pd_map_pointer(&tasks->threads, parent_tid);

	if (!parent || parent == child)
		return;
	memcpy(child->comm, parent->comm, sizeof(child->comm));
	if (pid != parent_pid)
		child->process->space = pd_space_copy(&parent->process->space);
}

void pd_tasks_exit(struct pd_tasks *tasks, int tid)
{
	struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	if (!thread || thread->has_ended)
		return;
	thread->has_ended = true;
	PD_PUSH(tasks->ended, tid);
}

struct pd_mapping pd_tasks_map(struct pd_tasks *tasks, int pid, int tid,
			       const struct pd_mmap_fields *map)
{
	struct pd_live_process *process = thread_of(tasks, pid, tid)->process;
	struct pd_mapping mapping = { map->start, map->start + map->length, map->offset,
				      &pd_mapped_get(tasks->mapped, tid, map)->in_space };

	pd_space_map(&process->space, &mapping, &tasks->last_version);
	process->is_all_listed = false;
	return mapping;
}

static void scan_maps(struct pd_tasks *tasks, int pid, int tid, struct pd_text lines,
		      bool with_data)
{
	struct pd_mmap_fields map;

	for (struct pd_text line; pd_text_split(&lines, '\n', &line);)
		if (pd_parse_maps_line(line, &map) &&
		    (with_data || !(map.misc & PERF_RECORD_MISC_MMAP_DATA)))
			pd_tasks_map(tasks, pid, tid, &map);
}

bool pd_tasks_scan(struct pd_tasks *tasks, int pid, bool with_data)
{
	PD_LOCAL(pd_numbers) tids = pd_list_tasks(pid);
	PD_LOCAL(pd_buf) text = { 0 };

	PD_EACH (tid, tids)
		if (pd_read_value(&text, "/proc/%d/task/%d/comm", pid, *tid))
			pd_tasks_name(tasks, pid, *tid, pd_text_of(pd_buf_string(&text)), false);
	/* A thread that has ended shows no maps, and it may be the first. */
	PD_EACH (tid, tids) {
		if (!pd_read_value(&text, "/proc/%d/task/%d/maps", pid, *tid) && errno == EACCES)
			return false;
		if (text.length) {
			scan_maps(tasks, pid, *tid, pd_buf_text(&text), with_data);
			break;
		}
	}
	return true;
}

void pd_tasks_reap(struct pd_tasks *tasks)
{
	PD_EACH (tid, tasks->ended_earlier) {
		const struct thread *thread = pd_map_pointer(&tasks->threads, *tid);

		if (thread && thread->has_ended)
			forget_thread(tasks, *tid);
	}
	tasks->ended_earlier.count = 0;
	PD_EACH (tid, tasks->ended)
		PD_PUSH(tasks->ended_earlier, *tid);
	tasks->ended.count = 0;
}

void pd_tasks_sweep(struct pd_tasks *tasks)
{
	EACH_TAKEN(slot, tasks->threads)
	{
		const struct thread *thread = pointer_in(slot);
		const struct pd_space *space = &thread->process->space;
		int tid = (int)slot->key;

		if (tid > 0 && kill(tid, 0) && errno == ESRCH)
			pd_tasks_exit(tasks, tid);
		if (thread->process->last_sweep == tasks->sweep_count + 1)
			continue;
		thread->process->last_sweep = tasks->sweep_count + 1;
		for (const struct pd_mapping *at = NULL; (at = pd_space_next(space, at));)
			pd_file_of(at)->is_marked = true;
	}
	tasks->sweep_count++;
	pd_mapped_sweep(tasks->mapped);
}

/* In the order of their numbers, since that of a map's slots must not reach an output. */
static struct pd_numbers keys_of(const struct pd_map *map)
{
	struct pd_numbers keys = { 0 };

	EACH_TAKEN(slot, *map)
	if ((int)slot->key > 0)
		PD_PUSH(keys, slot->key);
	pd_numbers_sort(&keys);
	return keys;
}

void pd_tasks_describe(struct pd_tasks *tasks, uint64_t sample_type, struct pd_buf *records)
{
	PD_LOCAL(pd_numbers) tids = keys_of(&tasks->threads);
	PD_LOCAL(pd_numbers) pids = keys_of(&tasks->processes);

	PD_EACH (tid, tids) {
		const struct thread *thread = pd_map_pointer(&tasks->threads, *tid);
		struct pd_stamp stamp = { sample_type, .pid = thread->process->pid, .tid = *tid };

		if (thread->comm[0])
			pd_put_comm(records, &stamp, 0, pd_text_of(thread->comm));
	}
	PD_EACH (pid, pids) {
		struct pd_live_process *process = pd_tasks_process(tasks, *pid);
		struct pd_stamp stamp = { sample_type, .pid = *pid, .tid = *pid };

		process->is_all_listed = false;
		for (const struct pd_mapping *at = NULL; (at = pd_space_next(&process->space, at));)
			pd_mapped_describe(tasks->mapped, at, &stamp, records);
	}
}
