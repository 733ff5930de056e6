/*
 * jit_files: finds the perf map and jitdump of one process, checks them, and follows their growth.
 */
#pragma once

#include "debuginfo/symbols/image.h"
#include "debuginfo/symbols/jit_code.h"
#include "store/jit.h"

enum {
	PD_JIT_SAMPLE_SIZE = 256
};

struct pd_jit_file {
	struct pd_jit_code code;
	PD_VEC(pd_name) names; /* by text; PD_NONE until asked for */
	bool is_unproven;
	bool is_sure;         /* pd-record saved it, or an option trusts it */
	struct pd_map copies; /* of code that was asked for, by its place in the file */
	struct pd_arena arena;

	size_t size_read;
	char first[PD_JIT_SAMPLE_SIZE], last[PD_JIT_SAMPLE_SIZE]; /* of the bytes read */
	char *path;                                               /* that was last used */
	struct stat status;                                       /* of that */
};

/* The caller sets the first group of members, and zeroes the rest. */
struct pd_jit_files {
	struct pd_symbols *symbols;
	const struct pd_origin *origin;
	int32_t pid;
	struct pd_build_id id;        /* under which pd-record kept them, if it did */
	uint64_t started;             /* its fork or exec; 0 if that was before the recording */
	uint64_t seen;                /* a time at which it had JIT code */
	bool is_older_than_recording; /* that code predates the recording */
	bool was_succeeded;           /* a later recorded process had the same pid */

	struct pd_jit_file dump, map;
	pd_name dump_path;
	struct pd_inode dump_inode;
	struct pd_running running; /* the process itself, if it ran when last looked for */
	bool was_looked_for, is_kept;
	const char *refusal; /* why a file that exists was not used */
	uint64_t looked_at;
};

/* Call it before each look-up. `jitdump` is what the process has mapped, or NULL. */
void pd_jit_files_refresh(struct pd_jit_files *files, const struct pd_file *jitdump);
/* Whether the map that was read has been written to since the process ended, at `time`. */
bool pd_jit_map_is_later(const struct pd_jit_files *files, uint64_t time);
/*
 * Whether the map was written so close to the start of the next program with that pid that it could
 * belong to either.
 */
bool pd_jit_map_may_be_successors(const struct pd_jit_files *files, uint64_t start);
/* Whether the times in the jitdump are on the recording's clock. */
bool pd_jitdump_shares_clock(const struct pd_jit_files *files);
/* The instructions of a jitdump function. Borrowed until the next refresh. Empty if unreadable. */
struct pd_text pd_jitdump_code(struct pd_jit_files *files, const struct pd_jit_function *function);
void pd_jit_files_release(struct pd_jit_files *files);
