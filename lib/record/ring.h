/*
 * ring: the ring buffers that the kernel writes records into, two for each CPU, read in time order.
 *
 * Records of threads and mappings have their own ring buffer. So a flood of samples cannot cause
 * them to be lost, and a new mapping is seen at once, while its file can still be opened. Each ring
 * buffer belongs to an idle event on the recorder itself, and so outlives any target.
 */
#pragma once

#include "record/options.h"

enum pd_ring_kind {
	PD_RING_TRACKING,
	PD_RING_SAMPLES,
	PD_RING_KINDS,
};

struct pd_ring {
	int fd, cpu;
	enum pd_ring_kind kind;
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size;
	uint64_t full_at; /* its head when it last had no room, or 0 */

	/* During a pass: */
	uint64_t tail;
	uint64_t due;  /* all before this is to be read */
	uint64_t head; /* records up to here are read if they are older than one that is due */
	uint64_t time; /* of the record at `tail` */
};

struct pd_rings {
	PD_VEC(struct pd_ring) all; /* by kind, then CPU */
	size_t sample_time_offset, trailer_time_offset;
	PD_VEC(struct pd_ring *) heap; /* by `time` */
	size_t due_count;
	struct pd_ring *current; /* of the record last given */
	size_t current_size;
	bool tracking_is_busy; /* at the last pass, a tracking ring was filling fast */
	struct pd_buf wrapped;
};

/* The attrs must be complete. Rings shrink until they fit the limit on locked memory. */
bool pd_rings_map(struct pd_rings *rings, const struct pd_recorder_options *options,
		  const struct pd_numbers *cpus, struct pd_diag *diag);
void pd_rings_release(struct pd_rings *rings);

static inline struct pd_ring *pd_ring_at(const struct pd_rings *rings, enum pd_ring_kind kind,
					 size_t cpu_index)
{
	return &rings->all.items[kind * (rings->all.count / PD_RING_KINDS) + cpu_index];
}

/*
 * Whether a sample ring buffer got no record after it was full, so that its loss went unreported.
 */
bool pd_rings_ended_full(const struct pd_rings *rings);

/*
 * Whether an unread record reports that process's exec or exit, or such a record may have been
 * lost.
 */
bool pd_rings_may_end_program(const struct pd_rings *rings, int pid);

/* Starts a pass over all that the ring buffers hold now. */
void pd_rings_begin_pass(struct pd_rings *rings);
/* The oldest record, borrowed until the next call. False ends the pass. */
bool pd_rings_next(struct pd_rings *rings, struct pd_text *record);
