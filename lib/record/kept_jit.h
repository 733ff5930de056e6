/*
 * kept_jit: keeps a process's perf map and jitdump open, and copies them once its JIT code is hit.
 *
 * They are in the process's own /tmp, named after its pid in its own namespace, and may disappear
 * when it exits.
 */
#pragma once

#include "record/held_files.h"
#include "store/jit.h"

struct pd_kept_jit_file {
	int fd;
	off_t copied; /* its size when it was last copied */
};

struct pd_kept_jit {
	struct pd_held_files *files; /* for its copy queue and its limit on descriptors */
	struct pd_build_id id;
	bool is_hit, has_forked;

	bool has_looked, has_copied, is_complete;
	struct pd_running process;
	uint64_t oldest_map; /* a map older than this belongs to an earlier process */
	int tmp_fd;          /* its /tmp, if that is not ours */
	struct pd_kept_jit_file map, dump;
};

/*
 * Call it for each mapping. Gives JIT code the process's id (store/jit.h), and creates `*jit` if
 * needed.
 */
void pd_kept_jit_note_mapping(struct pd_kept_jit **jit, struct pd_held_files *files, int pid,
			      int tid, struct pd_mmap_fields *map);
/* `born` is in nanoseconds since 1970. */
struct pd_kept_jit *pd_kept_jit_fork(struct pd_kept_jit *parent, int pid, uint16_t turn,
				     uint64_t born);

enum pd_jit_occasion {
	PD_JIT_ROUTINE, /* copy only what has doubled, in case the recorder is killed */
	PD_JIT_SLICE_ENDS,
	PD_JIT_LAST_CHANCE,
};

void pd_kept_jit_copy(struct pd_kept_jit *jit, enum pd_jit_occasion occasion);
/* Makes any outstanding copies first. */
void pd_kept_jit_free(struct pd_kept_jit *jit);
PD_DEFINE_AUTO(pd_kept_jit)
