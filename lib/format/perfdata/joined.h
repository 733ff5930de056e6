/*
 * joined: a perf.data that holds several recordings, its parts, one after another.
 *
 * perf takes it for one machine's, so whatever a part shares with an earlier one is disguised: ids,
 * paths that are another build, and the addresses of another boot's kernel. Updates that only pd
 * reads (see format.h) undo that, and give each part its own start, end and header.
 * All zeros is a file that is not joined.
 */
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "model/record.h"

/* Code in this range moves to where perf has the same code. Any other goes where there is none. */
struct pd_kernel_disguise {
	uint64_t is_worn, start, length, shift;
};

#define PD_NOWHERE_BIT (UINT64_C(1) << 62)

static inline uint64_t pd_disguised(const struct pd_kernel_disguise *kernel, uint64_t address)
{
	return address - kernel->start < kernel->length ? address + kernel->shift
							: address ^ PD_NOWHERE_BIT;
}

struct pd_joined {
	bool is_in_use, has_part;
	struct pd_map true_ids;
	struct pd_kernel_disguise kernel;
	/* For the reader, after an update: */
	bool starts_part;
	struct pd_text inner; /* a record of the kernel's */
	bool hides_next;      /* that record's stand-in */
};

struct pd_recording;

/* A file's header is perf's alone, so the start mark has to be seen before that is announced. */
void pd_joined_peek(struct pd_recording *recording);
/* False if the update is malformed. */
bool pd_joined_take_update(struct pd_recording *recording, uint64_t kind, struct pd_cursor value);
/* Undoes the disguise, and leaves the record with no bytes to copy. False if it is perf's alone. */
bool pd_joined_restore(const struct pd_joined *joined, struct pd_record *record);
