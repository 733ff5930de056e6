#include "record/live_tasks.h"

#include "base/clock.h"
#include "record/moved_code.h"
#include "record/sample_hits.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

enum {
	COMM_SIZE = 64 /* /proc shows more of a kernel thread's name than the usual 16 bytes */
};

struct process {
	int pid, ppid;
	char *argv; /* or NULL */
	struct pd_space space;
	size_t thread_count, ended_count;
	struct pd_kept_jit *jit; /* or NULL */
	bool is_all_listed;      /* every file that it maps is, as hit */
	bool is_member;          /* of the cgroups, as far as is known */
};

struct thread {
	struct process *process;
	char comm[COMM_SIZE];
	bool has_ended;
	struct pd_live_wait wait;
};

/* NULL if it is not known. */
static struct process *process_of(const struct pd_live_tasks *tasks, int pid)
{
	return pd_map_pointer(&tasks->processes, pid);
}

static bool is_shown(const struct pd_live_tasks *tasks, const struct process *process)
{
	return !tasks->only_in || (process && process->is_member);
}

bool pd_live_tasks_shows(const struct pd_live_tasks *tasks, int pid)
{
	return !tasks->only_in || is_shown(tasks, process_of(tasks, pid));
}

/* In rising order, since that of the slots must not reach an output. */
static struct pd_numbers keys_of(const struct pd_map *map)
{
	struct pd_numbers keys = { 0 };

	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			PD_PUSH(keys, map->slots[i].key);
	pd_numbers_sort(&keys);
	return keys;
}

static void forget_thread(struct pd_live_tasks *tasks, int tid)
{
	PD_AUTO_FREE struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	pd_map_set(&tasks->threads, tid, 0);
	if (thread)
		pd_buf_release(&thread->wait.sample);
	if (!thread)
		return;
	thread->process->ended_count -= thread->has_ended;
	if (--thread->process->thread_count)
		return;
	pd_map_set(&tasks->processes, thread->process->pid, 0);
	pd_space_clear(&thread->process->space, &tasks->pool);
	pd_kept_jit_cleanup(&thread->process->jit);
	free(thread->process->argv);
	free(thread->process);
}

void pd_live_tasks_init(struct pd_live_tasks *tasks, enum pd_maps_kept kept,
			struct pd_copy_queue *copies)
{
	*tasks = (struct pd_live_tasks){ .kept = kept };
	pd_held_files_init(&tasks->files, copies);
}

void pd_live_tasks_release(struct pd_live_tasks *tasks)
{
	PD_LOCAL(pd_numbers) tids = keys_of(&tasks->threads);

	PD_EACH (tid, tids)
		forget_thread(tasks, *tid);
	pd_map_release(&tasks->threads);
	pd_map_release(&tasks->processes);
	pd_space_pool_release(&tasks->pool);
	pd_held_files_release(&tasks->files);
	free(tasks->ended.items);
	free(tasks->turns.items);
	free(tasks->ended_earlier.items);
}

static struct thread *thread_of(struct pd_live_tasks *tasks, int pid, int tid)
{
	struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	forget_thread(tasks, tid);
	thread = PD_NEW(thread);
	thread->process = process_of(tasks, pid) ?: PD_NEW(process);
	thread->process->pid = pid;
	thread->process->thread_count++;
	pd_map_set(&tasks->processes, pid, (uintptr_t)thread->process);
	pd_map_set(&tasks->threads, tid, (uintptr_t)thread);
	return thread;
}

void pd_live_tasks_name(struct pd_live_tasks *tasks, int pid, int tid, struct pd_text comm,
			bool is_exec)
{
	struct thread *thread = thread_of(tasks, pid, tid);

	memset(thread->comm, 0, sizeof(thread->comm));
	memcpy(thread->comm, comm.bytes, PD_MIN(comm.length, sizeof(thread->comm) - 1));
	if (!is_exec)
		return;
	pd_kept_jit_cleanup(&thread->process->jit);
	thread->process->ended_count -= thread->has_ended;
	thread->has_ended = false; /* another thread's exec ends the first and takes its number */
	pd_space_clear(&thread->process->space, &tasks->pool);
	/* Launchers move a process just before its exec, and the kernel does not report moves. */
	enum pd_membership where =
		tasks->only_in ? pd_cgroups_locate(tasks->only_in, pid) : PD_IS_GONE;

	if (where != PD_IS_GONE)
		thread->process->is_member = where == PD_IS_INSIDE;
}

void pd_live_tasks_launch(struct pd_live_tasks *tasks, int pid, int ppid, char *argv)
{
	struct process *process = process_of(tasks, pid);

	if (!process) {
		free(argv);
		return;
	}
	free(process->argv);
	process->argv = argv;
	process->ppid = ppid ?: process->ppid;
}

/* Readers work the child's id out from its mappings, so those that differ are told again. */
static void inherit_jit(struct pd_live_tasks *tasks, struct process *child,
			const struct process *parent, struct pd_stamp stamp, struct pd_buf *records)
{
	uint16_t turn = (*PD_SLOT(tasks->turns, (uint16_t)child->pid))++;

	child->jit = pd_kept_jit_fork(parent->jit, child->pid, turn,
				      pd_clock_now(CLOCK_REALTIME) -
					      (pd_clock_now(tasks->clock) - stamp.time));
	stamp.pid = stamp.tid = child->pid;
	stamp.id = 0;
	stamp.time++; /* after the fork */
	for (const struct pd_mapping *at = NULL; (at = pd_space_next(&parent->space, at));) {
		struct pd_mmap_fields map = pd_held_fields_of(at);
		struct pd_build_id id = pd_jit_id_inherited(&map.build_id, turn);
		struct pd_mapping mapping = *at;

		if (!pd_is_jit_id(&id) || pd_build_id_equal(&id, &map.build_id))
			continue;
		map.build_id = id;
		mapping.held = pd_held_files_get(&tasks->files, child->pid, &map);
		pd_space_map(&child->space, &mapping, &tasks->pool);
		if (is_shown(tasks, child))
			pd_held_files_describe(&tasks->files, &mapping, &stamp, records);
	}
}

void pd_live_tasks_fork(struct pd_live_tasks *tasks, const struct pd_record *fork,
			const struct pd_stamp *stamp, struct pd_buf *records)
{
	forget_thread(tasks, fork->tid);
	struct thread *child = thread_of(tasks, fork->pid, fork->tid);
	const struct thread *parent = pd_map_pointer(&tasks->threads, fork->parent.tid);
	struct process *source = process_of(tasks, fork->parent.pid);

	if (parent && parent != child)
		memcpy(child->comm, parent->comm, sizeof(child->comm));
	if (fork->pid == fork->parent.pid)
		return;
	pd_space_clear(&child->process->space,
		       &tasks->pool); /* of an earlier process with this number */
	child->process->is_all_listed = false;
	child->process->is_member = source && source->is_member;
	pd_live_tasks_launch(tasks, fork->pid, fork->parent.pid,
			     source && source->argv ? pd_format("%s", source->argv) : NULL);
	pd_kept_jit_cleanup(&child->process->jit);
	if (source)
		child->process->space = pd_space_copy(&source->space);
	if (source && source->jit)
		inherit_jit(tasks, child->process, source, *stamp, records);
}

void pd_live_tasks_exit(struct pd_live_tasks *tasks, int tid)
{
	struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	if (!thread || thread->has_ended)
		return;
	thread->has_ended = true;
	PD_PUSH(tasks->ended, tid);
	if (++thread->process->ended_count == thread->process->thread_count && thread->process->jit)
		pd_kept_jit_copy(thread->process->jit, PD_JIT_LAST_CHANCE);
}

static bool is_kept(const struct pd_live_tasks *tasks, const struct pd_mmap_fields *map)
{
	return !(map->misc & PERF_RECORD_MISC_MMAP_DATA) || tasks->kept == PD_KEEP_ALL ||
	       (tasks->kept == PD_KEEP_FILES && pd_is_on_disk(map));
}

static enum pd_copy_verdict trace_to(const struct pd_mapping *near, int tid,
				     struct pd_mmap_fields *map)
{
	if (!near)
		return PD_IS_NO_COPY;
	struct pd_mmap_fields fields = pd_held_fields_of(near);

	return pd_trace_moved_code(tid, map, &fields);
}

/* What cannot be settled here is left to readers, who may then need the file. */
static void trace_moved_code(struct pd_live_tasks *tasks, const struct process *process, int tid,
			     struct pd_mmap_fields *map)
{
	const struct pd_space *space = &process->space;
	const struct pd_mapping *under = pd_space_find(space, map->start);

	if (!under || !pd_is_on_disk(&under->held->fields)) {
		if (trace_to(pd_space_find(space, map->start - 1), tid, map) != PD_IS_COPY)
			trace_to(pd_space_find(space, map->start + map->length), tid, map);
		return;
	}
	enum pd_copy_verdict verdict = trace_to(under, tid, map);

	/* Memory that can be written may not have been filled yet. */
	if (verdict == PD_MAY_BE_COPY ||
	    (verdict == PD_IS_NO_COPY && map->protection & PROT_WRITE)) {
		if (is_shown(tasks, process))
			pd_held_files_hit(&tasks->files, tid, under);
	} else if (verdict == PD_IS_NO_COPY && pd_path_is_anonymous(map->path)) {
		map->offset = PD_OFFSET_OF_NO_COPY;
	}
}

struct pd_mapping pd_live_tasks_map(struct pd_live_tasks *tasks, int pid, int tid,
				    const struct pd_mmap_fields *told)
{
	struct pd_mmap_fields traced = *told, *map = &traced;

	if (!is_kept(tasks, map))
		return (struct pd_mapping){ 0 };
	struct process *process = thread_of(tasks, pid, tid)->process;

	if (pd_may_hold_moved_code(map))
		trace_moved_code(tasks, process, tid, map);
	pd_kept_jit_note_mapping(&process->jit, &tasks->files, pid, tid, map);
	struct pd_mapping mapping = { map->start, map->start + map->length, map->offset,
				      .held = pd_held_files_get(&tasks->files, tid, map) };

	pd_space_map(&process->space, &mapping, &tasks->pool);
	process->is_all_listed = false;
	return mapping;
}

static void scan_maps(struct pd_live_tasks *tasks, int pid, int tid, struct pd_text lines)
{
	PD_VEC(struct pd_mmap_fields) maps = { 0 };
	struct pd_mmap_fields parsed;

	for (struct pd_text line; pd_text_split(&lines, '\n', &line);)
		if (pd_parse_maps_line(line, &parsed))
			PD_PUSH(maps, parsed);
	PD_EACH (map, maps) {
		/* If all of a file's code was moved, only its data is left to tell by. */
		if (map > maps.items && pd_may_hold_moved_code(map))
			pd_trace_moved_code(tid, map, map - 1);
		if (map + 1 < maps.items + maps.count && pd_may_hold_moved_code(map))
			pd_trace_moved_code(tid, map, map + 1);
		pd_live_tasks_map(tasks, pid, tid, map);
	}
	free(maps.items);
}

bool pd_live_tasks_scan(struct pd_live_tasks *tasks, int pid)
{
	PD_LOCAL(pd_numbers) tids = pd_list_tasks(pid);
	PD_LOCAL(pd_buf) text = { 0 };

	PD_EACH (tid, tids)
		if (pd_read_value(&text, "/proc/%d/task/%d/comm", pid, *tid))
			pd_live_tasks_name(tasks, pid, *tid, pd_text_of(pd_buf_string(&text)),
					   false);
	/* A thread that has ended shows no maps, and it may be the first. */
	PD_EACH (tid, tids) {
		if (!pd_read_value(&text, "/proc/%d/task/%d/maps", pid, *tid) && errno == EACCES)
			return false;
		if (text.length) {
			scan_maps(tasks, pid, *tid, pd_buf_text(&text));
			break;
		}
	}
	return true;
}

void pd_live_tasks_note_hits(struct pd_live_tasks *tasks, const struct pd_event *layout,
			     struct pd_text sample)
{
	struct process *process =
		process_of(tasks, PD_LOAD(int32_t, sample.bytes + layout->tid_at));

	if (!process || process->is_all_listed)
		return;
	if (pd_note_hits(&tasks->files, &process->space, layout, sample) && process->jit)
		tasks->has_hit_jit = process->jit->is_hit = true;
	process->is_all_listed = pd_hits_every_file(layout);
}

void pd_live_tasks_copy_jit(struct pd_live_tasks *tasks, enum pd_jit_occasion occasion)
{
	for (size_t i = 0; tasks->has_hit_jit && i < tasks->processes.capacity; i++) {
		const struct process *process = (void *)(uintptr_t)tasks->processes.slots[i].value;

		if (process && process->jit)
			pd_kept_jit_copy(process->jit, occasion);
	}
}

struct pd_numbers pd_live_tasks_list(const struct pd_live_tasks *tasks)
{
	return keys_of(&tasks->threads);
}

struct pd_live_wait *pd_live_tasks_wait(struct pd_live_tasks *tasks, int pid, int tid)
{
	struct thread *thread = pid > 0 && tid > 0 ? thread_of(tasks, pid, tid)
						   : pd_map_pointer(&tasks->threads, tid);

	if (!thread || thread->has_ended || tid <= 0)
		return NULL;
	thread->wait.pid = thread->process->pid;
	return &thread->wait;
}

void pd_live_tasks_reap(struct pd_live_tasks *tasks)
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

void pd_live_tasks_sweep(struct pd_live_tasks *tasks)
{
	PD_LOCAL(pd_numbers) tids = keys_of(&tasks->threads);
	PD_LOCAL(pd_numbers) pids = keys_of(&tasks->processes);

	PD_EACH (tid, tids)
		if (*tid > 0 && kill(*tid, 0) && errno == ESRCH)
			pd_live_tasks_exit(tasks, *tid);
	PD_EACH (pid, pids) {
		const struct pd_space *space = &process_of(tasks, *pid)->space;

		for (const struct pd_mapping *at = NULL; (at = pd_space_next(space, at));)
			at->held->is_marked = true;
	}
	pd_held_files_sweep(&tasks->files);
}

static void describe_thread(const struct pd_live_tasks *tasks, struct pd_stamp stamp, int tid,
			    uint16_t misc, struct pd_buf *records)
{
	const struct thread *thread = pd_map_pointer(&tasks->threads, tid);
	const struct process *process = thread->process;
	/* The process's own thread may have ended. */
	bool is_first = tid == process->pid || !pd_map_get(&tasks->threads, process->pid);

	stamp.pid = process->pid;
	stamp.tid = tid;
	if (thread->comm[0] && is_shown(tasks, process))
		pd_put_launch(records, &stamp, misc, pd_text_of(thread->comm),
			      is_first ? process->ppid : 0, is_first ? process->argv : NULL);
}

static void describe_maps(struct pd_live_tasks *tasks, struct pd_stamp stamp,
			  struct process *process, struct pd_buf *records)
{
	stamp.pid = stamp.tid = process->pid;
	process->is_all_listed = false;
	if (!is_shown(tasks, process))
		return;
	for (const struct pd_mapping *at = NULL; (at = pd_space_next(&process->space, at));)
		pd_held_files_describe(&tasks->files, at, &stamp, records);
}

static struct process *process_of_thread(const struct pd_live_tasks *tasks, int tid)
{
	const struct thread *thread = pd_map_pointer(&tasks->threads, tid);

	return thread ? thread->process : NULL;
}

void pd_live_tasks_admit(struct pd_live_tasks *tasks, struct pd_stamp stamp, struct pd_buf *records)
{
	struct process *process = process_of(tasks, (int)stamp.pid);

	if (!process || is_shown(tasks, process))
		return;
	PD_LOCAL(pd_numbers) tids = keys_of(&tasks->threads);

	process->is_member = true;
	/* As an exec, so that readers drop what they were told earlier under this number. */
	if (process_of_thread(tasks, process->pid) == process)
		describe_thread(tasks, stamp, process->pid, PERF_RECORD_MISC_COMM_EXEC, records);
	PD_EACH (tid, tids)
		if (*tid != process->pid && process_of_thread(tasks, *tid) == process)
			describe_thread(tasks, stamp, *tid, 0, records);
	describe_maps(tasks, stamp, process, records);
}

/* One that has ended stays as it was, since its last records may be still to come. */
static void find_members(struct pd_live_tasks *tasks, const struct pd_numbers *pids)
{
	PD_LOCAL(pd_numbers) inside = pd_cgroups_list_threads(tasks->only_in);

	PD_EACH (pid, *pids) {
		struct process *process = process_of(tasks, *pid);

		if (process->is_member)
			process->is_member =
				pd_cgroups_locate(tasks->only_in, *pid) != PD_IS_OUTSIDE;
	}
	PD_EACH (tid, inside) {
		struct process *process = process_of_thread(tasks, *tid);

		if (process)
			process->is_member = true;
	}
}

void pd_live_tasks_describe(struct pd_live_tasks *tasks, uint64_t sample_type,
			    struct pd_buf *records)
{
	PD_LOCAL(pd_numbers) tids = keys_of(&tasks->threads);
	PD_LOCAL(pd_numbers) pids = keys_of(&tasks->processes);
	struct pd_stamp stamp = { .sample_type = sample_type };

	if (tasks->only_in)
		find_members(tasks, &pids);
	PD_EACH (tid, tids)
		describe_thread(tasks, stamp, *tid, 0, records);
	PD_EACH (pid, pids)
		describe_maps(tasks, stamp, process_of(tasks, *pid), records);
}
