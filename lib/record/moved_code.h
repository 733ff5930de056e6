/*
 * moved_code: distinguishes JIT code from code that a program copied from its own file, as to huge
 * pages. The kernel reports both as anonymous memory, so the bytes are compared.
 */
#pragma once

#include "record/procfs.h"

enum pd_copy_verdict {
	PD_IS_NO_COPY,
	PD_MAY_BE_COPY, /* the memory or the file cannot be read */
	PD_IS_COPY,
};

/* Whether it is code with no file of its own. */
bool pd_may_hold_moved_code(const struct pd_mmap_fields *map);
/*
 * `near` is a mapping that thread `tid` had under `map`, or has right beside it. If `map` holds a
 * copy of that file, it becomes a mapping of the file, and borrows the path.
 */
enum pd_copy_verdict pd_trace_moved_code(int tid, struct pd_mmap_fields *map,
					 const struct pd_mmap_fields *near);
