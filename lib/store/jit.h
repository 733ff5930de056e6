/*
 * jit: what the recorder and the readers agree on about generated code.
 *
 * Such code has no build, so pd-record makes up an id for each process that has any, and keeps its
 * perf map and jitdump under that. The id ends in the pid: that of a forked child, which may write
 * a map of its own for memory that it inherited, follows from its parent's. Children that have one
 * pid in turn are told apart by a number, which their inherited mappings then carry.
 */
#pragma once

#include "base/build_id.h"

#include <sys/stat.h>

#define PD_PERF_MAP_FORMAT "/tmp/perf-%d.map"

struct pd_build_id pd_jit_id_new(int32_t pid);
bool pd_is_jit_id(const struct pd_build_id *id);
int32_t pd_jit_id_pid(const struct pd_build_id *id);
/* Under which the files of process `pid` are kept, given the id of a mapping that it has. */
struct pd_build_id pd_jit_id_of_process(const struct pd_build_id *mapping, int32_t pid);
/* That of a mapping, once a child with this turn has inherited it. */
struct pd_build_id pd_jit_id_inherited(const struct pd_build_id *mapping, uint16_t turn);

/* Whichever process has a pid now. All zeros: none has. */
struct pd_running {
	uint64_t started;    /* in nanoseconds since 1970; up to a tick early */
	uint64_t start_tick; /* since boot, which is the same at each look */
	int32_t own_pid;     /* as it knows itself, in its pid namespace */
	uid_t user;
};

struct pd_running pd_running_with_pid(int32_t pid);
/* Anyone can write to /tmp, so a map must be ours, root's or the process's. */
bool pd_is_map_owner_trusted(const struct stat *map, const struct pd_running *process);
