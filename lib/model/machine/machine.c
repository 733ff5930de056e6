#include "model/machine/machine.h"

#include "model/info.h"
#include "model/machine/moved_code.h"
#include "model/path.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	/* A thread is sampled for a moment after its exit record, so the latest exits are kept. */
	KEPT_EXITS = 8192,
	LONGEST_EXEC_SECONDS = 5,
	LONGEST_COMM = 15,
};

struct pd_machine {
	struct pd_names *names;
	struct pd_map threads, processes;
	struct pd_space kernel, guest_kernel, nothing;
	struct pd_space_pool pool;
	struct pd_files files;
	struct pd_origin origin;
	struct pd_running_threads running;
	uint64_t exit_count;
	PD_VEC(int32_t) exited; /* tids, by exit number modulo KEPT_EXITS */
};

/* perf gives an absent pid or tid the value -1. */
static uint32_t key_of(int32_t id)
{
	return id == PD_NO_ID ? (uint32_t)-1 : (uint32_t)id;
}

static struct pd_process *new_process(struct pd_machine *machine, int32_t pid)
{
	struct pd_process *process = PD_NEW(pd_process);

	process->pid = (int32_t)key_of(pid);
	pd_map_set(&machine->processes, key_of(pid), (uintptr_t)process);
	return process;
}

static void leave_process(struct pd_machine *machine, struct pd_process *process)
{
	if (!process || --process->thread_count)
		return;
	if (pd_map_pointer(&machine->processes, key_of(process->pid)) == process)
		pd_map_set(&machine->processes, key_of(process->pid), 0);
	pd_space_clear(&process->space, &machine->pool);
	pd_space_clear(&process->before_exec, &machine->pool);
	free(process);
}

static void join_process(struct pd_machine *machine, struct pd_thread *thread,
			 struct pd_process *process)
{
	process->thread_count++;
	leave_process(machine, thread->process);
	thread->process = process;
}

static void forget_name(struct pd_machine *machine, struct pd_thread *thread)
{
	thread->is_named = !thread->tid;
	thread->comm = thread->is_named ? pd_intern(machine->names, PD_TEXT("swapper")) : PD_NONE;
}

/* Only when asked, since names are kept for good and most threads soon get a real one. */
static __attribute__((noinline)) void name_after_tid(struct pd_machine *machine,
						     struct pd_thread *thread)
{
	char name[16];

	snprintf(name, sizeof(name), ":%" PRId32, thread->tid);
	thread->comm = pd_intern_passing(machine->names, pd_text_of(name));
}

static __attribute__((noinline)) struct pd_thread *place_thread(struct pd_machine *machine,
								int32_t pid, int32_t tid)
{
	struct pd_thread *thread = pd_map_pointer(&machine->threads, key_of(tid));
	struct pd_process *process = pd_map_pointer(&machine->processes, key_of(pid));

	if (!thread) {
		thread = PD_NEW(pd_thread);
		thread->tid = (int32_t)key_of(tid);
		forget_name(machine, thread);
		pd_map_set(&machine->threads, key_of(tid), (uintptr_t)thread);
	}
	join_process(machine, thread, process ? process : new_process(machine, pid));
	return thread;
}

static inline struct pd_thread *thread_of(struct pd_machine *machine, int32_t pid, int32_t tid)
{
	struct pd_thread *thread = pd_map_pointer(&machine->threads, key_of(tid));

	if (PD_LIKELY(thread && (thread->process->pid == pid || key_of(pid) == (uint32_t)-1)))
		return thread;
	return place_thread(machine, pid, tid);
}

static void feed_comm(struct pd_machine *machine, const struct pd_record *record)
{
	struct pd_thread *thread = thread_of(machine, record->pid, record->tid);

	thread->comm = record->comm;
	thread->is_named = true;
	if (!record->comm)
		forget_name(machine, thread);
	if (record->launch.ppid)
		thread->process->launch.ppid = record->launch.ppid;
	if (record->launch.argv) {
		thread->process->launch.argv = record->launch.argv;
		thread->process->argv_time = record->time == PD_NO_TIME ? 0 : record->time;
	}
}

static void feed_exec(struct pd_machine *machine, const struct pd_record *record)
{
	struct pd_thread *thread = thread_of(machine, record->pid, record->tid);
	struct pd_process *process = thread->process;

	/* When another thread calls execve, the leader exits and that thread takes its tid. */
	thread->exit_number = 0;
	pd_space_clear(&process->before_exec, &machine->pool);
	process->before_exec = process->space;
	process->space = (struct pd_space){ 0 };
	process->exec_time = record->time;
	process->was_seen_to_exec = record->time && record->time != PD_NO_TIME;
	process->jitdump = process->program = NULL;
	process->launch.argv = PD_NONE;
}

static void feed_fork(struct pd_machine *machine, const struct pd_record *record)
{
	struct pd_thread *parent = thread_of(machine, record->parent.pid, record->parent.tid);
	struct pd_thread *child = place_thread(machine, record->pid, record->tid);

	if (record->pid == record->tid && child != parent) {
		struct pd_process *process = new_process(machine, record->pid);

		process->space = pd_space_copy(&parent->process->space);
		process->exec_time = record->time; /* until it execs, its program starts here */
		process->program = parent->process->program;
		process->launch = (struct pd_launch){ PD_MAX(record->parent.pid, 0),
						      parent->process->launch.argv };
		process->argv_time = parent->process->argv_time;
		join_process(machine, child, process);
	}
	child->exit_number = 0;
	child->comm = parent->comm;
	child->is_named = parent->is_named;
	if (!child->is_named)
		forget_name(machine, child);
}

static void feed_exit(struct pd_machine *machine, const struct pd_record *record)
{
	uint64_t number = ++machine->exit_count;
	int32_t *slot = PD_SLOT(machine->exited, number % KEPT_EXITS);
	struct pd_thread *oldest = pd_map_pointer(&machine->threads, key_of(*slot));

	if (number > KEPT_EXITS && oldest && oldest->exit_number == number - KEPT_EXITS) {
		pd_map_set(&machine->threads, key_of(*slot), 0);
		leave_process(machine, oldest->process);
		free(oldest);
	}
	*slot = record->tid;
	thread_of(machine, record->pid, record->tid)->exit_number = number;
}

/*
 * /proc/modules gives where a module's code starts, but the size of all its parts, which since
 * Linux 6.4 lie apart. So its code ends where any other starts, whichever is listed first.
 */
static void end_module_at(struct pd_machine *machine, uint64_t address)
{
	const struct pd_mapping *module = pd_space_find(&machine->kernel, address);

	if (module && module->file->kind == PD_FILE_MODULE)
		pd_space_map(&machine->kernel,
			     &(struct pd_mapping){ .start = address, .end = module->end },
			     &machine->pool);
}

static void end_before_next_code(const struct pd_machine *machine, struct pd_mapping *module)
{
	const struct pd_mapping *next = pd_space_next(&machine->kernel, module);

	if (next && next->file->kind != PD_FILE_KERNEL)
		module->end = PD_MIN(module->end, next->start);
}

/* False if the mapping is to be ignored. */
static bool settle_kernel_mapping(struct pd_machine *machine, struct pd_mapping *mapping)
{
	const struct pd_mapping *under = pd_space_find(&machine->kernel, mapping->start);
	const struct pd_file *file = mapping->file;

	if (file && file->kind == PD_FILE_KERNEL) {
		machine->origin.kernel = file;
		if (!mapping->start && !mapping->end)
			mapping->end = UINT64_MAX;
		return true;
	}
	if (file && file->kind == PD_FILE_MODULE) {
		end_module_at(machine, mapping->start);
		end_before_next_code(machine, mapping);
		return true;
	}
	if (file && pd_text_is(pd_name_text(machine->names, file->path), PD_ENTRY_TRAMPOLINE))
		mapping->file = machine->origin.kernel;
	if (file && under && under->file->kind == PD_FILE_MODULE && under->start < mapping->start) {
		end_module_at(machine, mapping->start);
		return true;
	}
	/* Otherwise a loose symbol, or its removal, leaves the kernel and modules alone. */
	return !under || under->file->kind == PD_FILE_KSYMBOL || under->end == UINT64_MAX;
}

/* The kernel maps it first. Of a process that was already running, only the name can tell. */
static bool is_program(const struct pd_machine *machine, const struct pd_thread *thread,
		       const struct pd_file *file)
{
	if (thread->process->was_seen_to_exec)
		return true;
	struct pd_text name =
		pd_text_of(strrchr(pd_name_text(machine->names, file->path).bytes, '/') + 1);

	name.length = PD_MIN(name.length, (size_t)LONGEST_COMM);
	return pd_text_equal(name, pd_name_text(machine->names, thread->comm));
}

static void find_file(struct pd_machine *machine, struct pd_record *record,
		      struct pd_mapping *mapping)
{
	struct pd_mmap *mmap = &record->mmap;
	const struct pd_mapping *original =
		mmap->may_be_copy
			? pd_original_of_copy(thread_of(machine, record->pid, record->tid)->process,
					      mmap)
			: NULL;

	if (original) {
		mapping->file = original->file;
		mapping->offset = mmap->offset = original->offset + (mmap->start - original->start);
		mmap->path = original->file->path;
	} else {
		mapping->file = pd_files_get(&machine->files, machine->names, record);
	}
	mmap->build_id = mapping->file->build_id;
}

static void note_file(struct pd_machine *machine, const struct pd_record *record,
		      struct pd_mapping *mapping)
{
	const struct pd_thread *thread = thread_of(machine, record->pid, record->tid);
	struct pd_process *process = thread->process;

	if (!process->program && is_program(machine, thread, mapping->file))
		process->program = mapping->file;
	if ((!record->time || record->time == PD_NO_TIME) && !machine->origin.is_by_pd_record)
		pd_fill_hole_before(&process->space, mapping);
}

static void feed_mmap(struct pd_machine *machine, struct pd_record *record)
{
	struct pd_mmap *mmap = &record->mmap;
	struct pd_mapping mapping = { .start = mmap->start, .offset = mmap->offset };
	struct pd_space *space = NULL;

	if (__builtin_add_overflow(mmap->start, mmap->length, &mapping.end))
		mapping.end = UINT64_MAX;
	if (mmap->path && mmap->path != PD_UNKNOWN)
		find_file(machine, record, &mapping);
	if (mmap->mode == PD_MODE_USER) {
		struct pd_process *process = thread_of(machine, record->pid, record->tid)->process;

		if (mapping.file && mapping.file->kind == PD_FILE_VDSO)
			mapping.offset = 0;
		if (mapping.file && mapping.file->kind == PD_FILE_USER)
			note_file(machine, record, &mapping);
		if (pd_path_is_jitdump(pd_name_text(machine->names, mmap->path)))
			process->jitdump = mapping.file;
		space = &process->space;
	} else if (mmap->mode == PD_MODE_GUEST_KERNEL) {
		space = &machine->guest_kernel;
	} else if (mmap->mode == PD_MODE_KERNEL && settle_kernel_mapping(machine, &mapping)) {
		space = &machine->kernel;
	}
	if (space)
		pd_space_map(space, &mapping, &machine->pool);
}

static void feed_wall_clock(struct pd_origin *origin, struct pd_text seconds)
{
	bool is_negative = pd_take_prefix(&seconds, PD_TEXT("-"));

	origin->has_wall_clock = pd_parse_scaled(seconds, 9, &origin->wall_clock_offset);
	if (is_negative)
		origin->wall_clock_offset = -origin->wall_clock_offset;
}

static void feed_info(struct pd_machine *machine, struct pd_text key, struct pd_text value)
{
	struct pd_origin *origin = &machine->origin;

	if (pd_text_is(key, PD_INFO_HOSTNAME))
		origin->hostname = pd_intern(machine->names, value);
	else if (pd_text_is(key, PD_INFO_OS_RELEASE))
		origin->os_release = pd_intern(machine->names, value);
	else if (pd_text_is(key, "version"))
		origin->is_by_pd_record = pd_text_starts(value, PD_TEXT("pd-record "));
	else if (pd_text_is(key, PD_INFO_ARCH))
		origin->arch = pd_intern(machine->names, value);
	else if (pd_text_is(key, PD_INFO_WALL_CLOCK))
		feed_wall_clock(origin, value);
}

static void mark_file(void *files, const struct pd_mapping *mapping)
{
	pd_files_mark(files, mapping->file);
}

static void sweep(struct pd_machine *machine)
{
	struct pd_files *files = &machine->files;
	struct pd_map seen = { 0 };

	pd_files_mark(files, machine->origin.kernel);
	pd_space_visit(&machine->kernel, &seen, mark_file, files);
	pd_space_visit(&machine->guest_kernel, &seen, mark_file, files);
	for (size_t i = 0; i < machine->threads.capacity; i++) {
		const struct pd_thread *thread = (void *)(uintptr_t)machine->threads.slots[i].value;

		if (!thread)
			continue;
		const struct pd_process *process = thread->process;

		pd_name_renew(machine->names, thread->comm);
		pd_name_renew(machine->names, process->launch.argv);
		pd_files_mark(files, process->jitdump);
		pd_files_mark(files, process->program);
		if (process->thread_count > 1 && pd_map_get(&seen, (uintptr_t)process))
			continue;
		if (process->thread_count > 1)
			pd_map_set(&seen, (uintptr_t)process, true);
		pd_space_visit(&process->space, &seen, mark_file, files);
		pd_space_visit(&process->before_exec, &seen, mark_file, files);
	}
	pd_map_release(&seen);
	pd_files_sweep(files, machine->names);
	pd_names_sweep(machine->names);
}

void pd_machine_feed(struct pd_machine *machine, struct pd_record *record)
{
	switch (record->kind) {
	case PD_INFO:
		feed_info(machine, record->info.key, record->info.value);
		break;
	case PD_BUILD_ID:
	case PD_INODE:
		pd_files_note(&machine->files, machine->names, record);
		break;
	case PD_COMM:
		feed_comm(machine, record);
		break;
	case PD_EXEC:
		feed_exec(machine, record);
		break;
	case PD_MMAP:
		feed_mmap(machine, record);
		if (pd_files_need_sweep(&machine->files))
			sweep(machine);
		break;
	case PD_FORK:
		feed_fork(machine, record);
		break;
	case PD_EXIT:
		feed_exit(machine, record);
		break;
	default:
		break;
	}
}

struct pd_machine *pd_machine_new(struct pd_names *names)
{
	struct pd_machine *machine = PD_NEW(pd_machine);

	machine->names = names;
	return machine;
}

void pd_machine_free(struct pd_machine *machine)
{
	for (size_t i = 0; i < machine->threads.capacity; i++) {
		struct pd_thread *thread = (void *)(uintptr_t)machine->threads.slots[i].value;

		if (thread && !--thread->process->thread_count)
			free(thread->process);
		free(thread);
	}
	pd_map_release(&machine->threads);
	pd_map_release(&machine->processes);
	pd_space_pool_release(&machine->pool);
	pd_files_release(&machine->files);
	pd_running_threads_release(&machine->running);
	free(machine->exited.items);
	free(machine);
}

const struct pd_thread *pd_machine_thread(struct pd_machine *machine, int32_t pid, int32_t tid)
{
	struct pd_thread *thread = thread_of(machine, pid, tid);

	if (PD_UNLIKELY(!thread->comm))
		name_after_tid(machine, thread);
	return thread;
}

const struct pd_thread *pd_machine_known_thread(const struct pd_machine *machine, int32_t pid,
						int32_t tid)
{
	const struct pd_thread *thread = pd_map_pointer(&machine->threads, key_of(tid));

	return thread && thread->process->pid == pid && thread->comm ? thread : NULL;
}

const struct pd_space *pd_machine_space(const struct pd_machine *machine,
					const struct pd_process *process, enum pd_mode mode)
{
	if (mode == PD_MODE_USER)
		return &process->space;
	if (mode == PD_MODE_KERNEL)
		return &machine->kernel;
	return mode == PD_MODE_GUEST_KERNEL ? &machine->guest_kernel : &machine->nothing;
}

const struct pd_space *pd_process_space_of_caller(const struct pd_process *process, uint64_t time,
						  uint64_t address)
{
	bool may_be_in_exec = process->exec_time &&
			      time - process->exec_time < LONGEST_EXEC_SECONDS * PD_NANOSECONDS;

	if (may_be_in_exec && !pd_space_find(&process->space, address) &&
	    pd_space_find(&process->before_exec, address))
		return &process->before_exec;
	return &process->space;
}

const struct pd_files *pd_machine_files(const struct pd_machine *machine)
{
	return &machine->files;
}

struct pd_running_threads *pd_machine_running(struct pd_machine *machine)
{
	return &machine->running;
}

struct pd_origin *pd_machine_origin(struct pd_machine *machine)
{
	return &machine->origin;
}
