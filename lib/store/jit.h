/*
 * jit: the ids under which the recorder stores, and readers find, the symbols of JIT code.
 *
 * JIT code has no build-id, so pd-record invents an id for each process that has any, and stores
 * its perf map and jitdump under that. The id ends in the pid. A forked child may write its own map
 * for inherited memory, so its id is derived from its parent's. Children that reuse one pid are
 * distinguished by a number, their "turn", which their inherited mappings carry.
 */
#pragma once

#include "base/build_id.h"

#include <sys/stat.h>

#define PD_PERF_MAP_FORMAT "/tmp/perf-%d.map"

struct pd_build_id pd_jit_id_new(int32_t pid);
bool pd_is_jit_id(const struct pd_build_id *id);
int32_t pd_jit_id_pid(const struct pd_build_id *id);
/* The id under which the files of process `pid` are stored, given the id of one of its mappings. */
struct pd_build_id pd_jit_id_of_process(const struct pd_build_id *mapping, int32_t pid);
/* The id of a mapping after a child with this turn has inherited it. */
struct pd_build_id pd_jit_id_inherited(const struct pd_build_id *mapping, uint16_t turn);

/* The process that has a given pid now. Zeroed if there is none. */
struct pd_running {
	uint64_t started;    /* in nanoseconds since 1970; up to a tick early */
	uint64_t start_tick; /* since boot; stable, unlike `started` */
	int32_t own_pid;     /* its pid in its own pid namespace */
	uid_t user;
};

struct pd_running pd_running_with_pid(int32_t pid);
/* Anyone can write to /tmp, so a map must belong to this user, to root or to the process's user. */
bool pd_is_map_owner_trusted(const struct stat *map, const struct pd_running *process);
