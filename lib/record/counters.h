/*
 * counters: the open events. Each event has a descriptor for each target and CPU, which writes into
 * the ring buffers.
 *
 * A target is a thread, or everything that runs on a CPU. The options are borrowed, and their
 * events are changed to what the kernel accepted.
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
	 * A thread that starts while pd-record attaches may inherit counters and then get its own
	 * too. To avoid counting it twice, counters opened later have a higher rank, and only a
	 * thread's samples of its highest rank count.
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
	struct pd_map rank_of_thread; /* of attached threads and those that inherit from them */
	bool may_overlap;
	struct pd_event_spec tracking;
	PD_VEC(struct pd_opening) states;
	size_t first_alive; /* the targets of earlier counters have ended */
};

/* `command_pid` is used if the command is the target. */
bool pd_counters_open(struct pd_counters *counters, struct pd_recorder_options *options,
		      int command_pid, struct pd_diag *diag);
void pd_counters_release(struct pd_counters *counters);

/*
 * Starts sampling, unless the command's exec will. Threads and mappings are tracked from the open.
 */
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

/*
 * Notes that the counter with this id reported a new thread, which therefore inherited all counters
 * of that rank.
 */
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
