/*
 * machine: the threads, address spaces and files of one input, over time. It opens no file.
 *
 * Feed it every record but samples, in order; a look-up answers as of the last one fed. Threads and
 * spaces are borrowed until the next feed. A file lasts while a process maps it. After that, a feed
 * may free it in a sweep, which increments `sweeps` in the names.
 */
#pragma once

#include "model/machine/files.h"
#include "model/machine/running.h"
#include "model/machine/space.h"

struct pd_process {
	int32_t pid;
	struct pd_space space;
	const struct pd_file *jitdump; /* a jit-PID.dump that it mapped, or NULL */

	const struct pd_file *program; /* its executable, or NULL */
	struct pd_launch launch;
	uint64_t argv_time; /* when its arguments took effect */
	bool was_seen_to_exec;
	struct pd_space before_exec;
	uint64_t exec_time;
	size_t thread_count;
};

struct pd_thread {
	int32_t tid;
	pd_name comm;
	struct pd_process *process;

	bool is_named;        /* by a record, not just as ":TID" */
	uint64_t exit_number; /* 0 while it lives */
};

struct pd_machine *pd_machine_new(struct pd_names *names);
void pd_machine_free(struct pd_machine *machine);
PD_DEFINE_AUTO(pd_machine)

/*
 * Also completes a PD_MMAP record: with the build-id known for its path, and with the file from
 * which its code was copied.
 */
void pd_machine_feed(struct pd_machine *machine, struct pd_record *record);

/* Never NULL: a thread that no record named is made up, as ":TID". */
const struct pd_thread *pd_machine_thread(struct pd_machine *machine, int32_t pid, int32_t tid);
/* The same, but NULL where that would change the machine. */
const struct pd_thread *pd_machine_known_thread(const struct pd_machine *machine, int32_t pid,
						int32_t tid);
/* Never NULL: modes without mappings have an empty one. */
const struct pd_space *pd_machine_space(const struct pd_machine *machine,
					const struct pd_process *process, enum pd_mode mode);
/*
 * The space for the user frames of a kernel-mode sample, given the innermost one. While execve
 * runs, that is still the old program's.
 */
const struct pd_space *pd_process_space_of_caller(const struct pd_process *process, uint64_t time,
						  uint64_t address);

const struct pd_files *pd_machine_files(const struct pd_machine *machine);
/* pd_machine_feed does not update it, as few commands need it. */
struct pd_running_threads *pd_machine_running(struct pd_machine *machine);
struct pd_origin *pd_machine_origin(struct pd_machine *machine);
