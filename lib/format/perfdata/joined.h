/*
 * joined: a perf.data that holds several recordings, called parts, one after another.
 *
 * perf reads the file as one machine's. So whatever a part shares with an earlier one is rewritten
 * ("disguised"): ids, paths that refer to a different build, and the addresses of another boot's
 * kernel. Updates that only pd reads (see format.h) undo that, and give each part its own start,
 * end and header. A zeroed struct means a file that is not joined.
 */
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "model/record.h"

/*
 * Kernel addresses in this range are shifted to where perf has the same code. All others are moved
 * to unmapped addresses.
 */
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
	bool hides_next;      /* skip the next record, its substitute for perf */
};

struct pd_recording;

/*
 * Looks ahead for the start mark. The header of a joined file is only for perf, and must not be
 * passed on.
 */
void pd_joined_peek(struct pd_recording *recording);
/* False if the update is malformed. */
bool pd_joined_take_update(struct pd_recording *recording, uint64_t kind, struct pd_cursor value);
/*
 * Undoes the disguise, after which the record's bytes cannot be copied. False if the record is only
 * for perf.
 */
bool pd_joined_restore(const struct pd_joined *joined, struct pd_record *record);
