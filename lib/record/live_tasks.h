/*
 * live_tasks: tracks the live threads and their memory mappings, to find which files samples hit
 * and to start each new slice with the full state. It forgets what has ended, so it does not grow.
 *
 * Feed it in time order. With -G it still follows every process, since any may join a cgroup, but
 * only the "shown" ones are written to the recording.
 */
#pragma once

#include "base/map.h"
#include "format/perfdata/events.h"
#include "model/machine/space.h"
#include "record/cgroups.h"
#include "record/kept_jit.h"

enum pd_maps_kept {
	PD_KEEP_CODE,
	PD_KEEP_FILES, /* code, and data that is mapped from a file */
	PD_KEEP_ALL,
};

/* For --off-cpu. */
struct pd_live_wait {
	int pid;
	bool is_known; /* `state` is valid */
	enum pd_run_state state;
	uint32_t cpu;
	struct pd_buf sample; /* taken as it left the CPU, or empty */
	bool is_leaving;      /* the switch that follows that sample is still to come */
};

struct pd_live_tasks {
	struct pd_held_files files;
	clockid_t clock; /* of the records; the caller sets it */
	enum pd_maps_kept kept;
	const struct pd_cgroups *only_in; /* NULL: all are shown */
	struct pd_map threads, processes; /* by id */
	PD_VEC(int) ended, ended_earlier;
	PD_VEC(uint16_t) turns; /* forks with generated code, by the low bits of the pid */
	struct pd_space_pool pool;
	bool has_hit_jit;
};

/* `copies` is as for the held files. */
void pd_live_tasks_init(struct pd_live_tasks *tasks, enum pd_maps_kept kept,
			struct pd_copy_queue *copies);
void pd_live_tasks_release(struct pd_live_tasks *tasks);

void pd_live_tasks_name(struct pd_live_tasks *tasks, int pid, int tid, struct pd_text comm,
			bool is_exec);
/*
 * Notes how a known process was started. Takes ownership of `argv`, which may be NULL. A `ppid` of
 * 0 changes nothing.
 */
void pd_live_tasks_launch(struct pd_live_tasks *tasks, int pid, int ppid, char *argv);
/* May append mappings of the child to `records`. */
void pd_live_tasks_fork(struct pd_live_tasks *tasks, const struct pd_record *fork,
			const struct pd_stamp *stamp, struct pd_buf *records);
void pd_live_tasks_exit(struct pd_live_tasks *tasks, int tid);
/* The mapping has no file if it is not of a kind that is kept. */
struct pd_mapping pd_live_tasks_map(struct pd_live_tasks *tasks, int pid, int tid,
				    const struct pd_mmap_fields *told);
/* Adds a running process from /proc. False if its mappings may not be read. */
bool pd_live_tasks_scan(struct pd_live_tasks *tasks, int pid);
/* As pd_note_hits, in the sample's process. */
void pd_live_tasks_note_hits(struct pd_live_tasks *tasks, const struct pd_event *layout,
			     struct pd_text sample);

void pd_live_tasks_copy_jit(struct pd_live_tasks *tasks, enum pd_jit_occasion occasion);

bool pd_live_tasks_shows(const struct pd_live_tasks *tasks, int pid);
/*
 * Call it for a process that turned out to be in the cgroups. The first time, it appends all the
 * records that describe the process.
 */
void pd_live_tasks_admit(struct pd_live_tasks *tasks, struct pd_stamp stamp,
			 struct pd_buf *records);

struct pd_numbers pd_live_tasks_list(const struct pd_live_tasks *tasks);
/* NULL for the idle task, and once it has ended. Without a pid, only a known thread is found. */
struct pd_live_wait *pd_live_tasks_wait(struct pd_live_tasks *tasks, int pid, int tid);

/*
 * Forgets the threads that had ended before the previous call. The delay is needed because a thread
 * is still sampled while it exits.
 */
void pd_live_tasks_reap(struct pd_live_tasks *tasks);
/* Scans everything for threads that ended without a record, and for files that nothing maps. */
void pd_live_tasks_sweep(struct pd_live_tasks *tasks);
/* Appends the records that a new slice starts with. */
void pd_live_tasks_describe(struct pd_live_tasks *tasks, uint64_t sample_type,
			    struct pd_buf *records);
