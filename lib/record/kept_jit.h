/*
 * kept_jit: a hold on the perf map and jitdump of one process, and copies of them once it is hit.
 *
 * They lie in the process's own /tmp, under its own idea of its pid, and may go with it.
 */
#pragma once

#include "record/held_files.h"
#include "store/jit.h"

struct pd_kept_jit_file {
	int fd;
	off_t copied; /* its size then */
};

struct pd_kept_jit {
	struct pd_held_files *files; /* for its copy queue and its limit on descriptors */
	struct pd_build_id id;
	bool is_hit, has_forked;

	bool has_looked, has_copied, is_complete;
	struct pd_running process;
	uint64_t oldest_map; /* one last written before this is an earlier process's */
	int tmp_fd;          /* its /tmp, if that is not ours */
	struct pd_kept_jit_file map, dump;
};

/* Call it for each mapping. Gives generated code the process's id, and makes `*jit` if need be. */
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
/* Copies what is still owed. */
void pd_kept_jit_free(struct pd_kept_jit *jit);
PD_DEFINE_AUTO(pd_kept_jit)
