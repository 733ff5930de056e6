/*
 * counters: the open events: a descriptor for each event, target and CPU, writing into the rings.
 *
 * A target is a thread, or all that runs on a CPU. The options are borrowed, and their events are
 * changed into what the kernel accepted.
 */
#pragma once

#include "base/map.h"
#include "record/cgroups.h"
#include "record/ring.h"

#define PD_TRACKING UINT32_MAX /* in place of an event's index */

struct pd_counter {
	int fd;
	uint32_t event;
	const struct pd_ring *ring;
	uint64_t id; /* the kernel's */
	/*
	 * Threads born while we attach may inherit events before they get their own. Counters
	 * opened later have a higher rank, and of a thread's samples only those of its highest rank
	 * count.
	 */
	uint32_t rank;
};

struct pd_counters {
	struct pd_recorder_options *options;
	struct pd_diag *diag;
	struct pd_rings rings;
	struct pd_numbers online;
	struct pd_cgroups cgroups;
	PD_VEC(struct pd_counter) all;
	struct pd_map by_id;          /* the kernel's id to 1 + the index in `all` */
	struct pd_numbers processes;  /* those attached to */
	struct pd_map rank_of_thread; /* of the threads attached to, and their heirs */
	bool may_overlap;
	struct pd_event_spec tracking;
	PD_VEC(struct pd_opening) states;
	size_t first_alive; /* the targets of earlier counters have ended */
};

/* `command_pid` is used if the command is the target. */
bool pd_counters_open(struct pd_counters *counters, struct pd_recorder_options *options,
		      int command_pid, struct pd_diag *diag);
void pd_counters_release(struct pd_counters *counters);

/* Starts sampling, unless the command's exec is to. Threads and maps are tracked from the open. */
bool pd_counters_start(struct pd_counters *counters);
void pd_counters_stop(struct pd_counters *counters);
/* Whether every target thread, and all that inherited from them, has exited. */
bool pd_counters_have_ended(struct pd_counters *counters);

struct pd_counted {
	uint64_t count;
	uint64_t lost; /* 0 on a kernel that does not say */
	uint64_t id;   /* of one of its counters */
};

/* The sums over an event's counters, and all that inherited from them. */
struct pd_counted pd_counters_read(const struct pd_counters *counters, uint32_t event);

/* An id of the first event. */
uint64_t pd_counters_first_id(const struct pd_counters *counters);

/* The counter with this id has reported a new thread, which so has all counters of its rank. */
void pd_counters_note_heir(struct pd_counters *counters, uint64_t id, int tid);
void pd_counters_note_exit(struct pd_counters *counters, int tid);

/* NULL if there is none. */
static inline const struct pd_counter *pd_counter_with_id(const struct pd_counters *counters,
							  uint64_t id)
{
	uint64_t number = pd_map_get(&counters->by_id, id);

	return number ? &counters->all.items[number - 1] : NULL;
}

static inline bool pd_counter_is_outranked(const struct pd_counters *counters,
					   const struct pd_counter *counter, int tid)
{
	return counters->may_overlap && counter->rank < pd_map_get(&counters->rank_of_thread, tid);
}
