/*
 * unresolved: counts the samples that were left incomplete, by cause and by file, and reports them
 * at the end. A zeroed struct is empty; free the items of `files`.
 */
#pragma once

#include "debuginfo/locator.h"

/* Samples, each counted once however many of its frames are affected. */
struct pd_affected {
	uint64_t samples;
	uint64_t last_serial;
};

struct pd_unresolved_file {
	const struct pd_sought_file *sought; /* borrowed; NULL until a sample is affected */
	struct pd_affected unnamed, unchecked, without_line;
};

enum pd_code_kind {
	PD_NATIVE_CODE,
	PD_GO_CODE,
	PD_GENERATED_CODE,
	PD_UNREAD_VDSO,
	PD_CODE_KINDS,
};

enum {
	PD_RECENT_KINDS = 64
};

struct pd_recent_kind {
	pd_name path;
	enum pd_code_kind kind;
};

struct pd_unresolved {
	uint64_t serial, count; /* of the current sample */
	uint64_t samples;
	struct pd_affected unmapped, unmapped_caller, unmapped_in_kernel;
	struct pd_affected hidden_kernel, outside_host, without_maps;
	struct pd_affected without_mmap_line, imported;
	struct pd_affected copied, uncopied, switched, foreign, too_deep;
	struct pd_affected cut_by_copy, cut_by_largest_copy;
	struct pd_affected lost_track[PD_CODE_KINDS], broken_chain[PD_CODE_KINDS];
	struct pd_affected explained_caller; /* those of `unmapped_caller` that are counted above */
	struct pd_recent_kind recent_kinds[PD_RECENT_KINDS]; /* by path */
	PD_VEC(struct pd_unresolved_file) files;             /* by their index in the locator */
};

static inline struct pd_unresolved_file *pd_unresolved_in(struct pd_unresolved *unresolved,
							  const struct pd_sought_file *sought)
{
	struct pd_unresolved_file *file = PD_SLOT(unresolved->files, sought->index);

	file->sought = sought;
	return file;
}

static inline void pd_unresolved_next_sample(struct pd_unresolved *unresolved, uint64_t count)
{
	unresolved->serial++;
	unresolved->count = count;
	unresolved->samples += count;
}

static inline void pd_unresolved_note(const struct pd_unresolved *unresolved,
				      struct pd_affected *cause)
{
	if (cause->last_serial != unresolved->serial)
		cause->samples += unresolved->count;
	cause->last_serial = unresolved->serial;
}

/*
 * Call it after a sweep of the machine's files. It merges the counts of freed files that had too
 * few samples for a warning of their own.
 */
void pd_unresolved_sweep(struct pd_unresolved *unresolved, struct pd_locator *locator,
			 const struct pd_files *files, struct pd_names *names);

/* With `strict`, any file that was not verified makes the result partial. */
void pd_unresolved_report(const struct pd_unresolved *unresolved, bool strict,
			  const struct pd_names *names, struct pd_diag *diag);
