/*
 * threads: follows each thread on and off the CPUs, and makes a sample for each period when it
 * ends.
 *
 * Feed it in time order. A sample lasts until the outbox has been emptied and more is fed.
 */
#pragma once

#include "base/map.h"
#include "stream/outbox.h"

struct pd_followed_threads {
	struct pd_outbox *outbox;
	struct pd_names *names;
	pd_name off_cpu, unsampled, no_stack, stand_ins[PD_RUN_STATES];

	/* For one recording. The caller sets the first four members. */
	bool has_switches; /* else nothing shows that a thread ever stopped running */
	uint64_t from;
	PD_VEC(bool) cpus; /* by number: those that were watched; none means all */
	bool has_comms;    /* so a wait can use the comm at its end */
	uint64_t losses, clock_period;
	uint64_t waited, in_doubt; /* nanoseconds */
	struct pd_map places;      /* by tid */

	PD_VEC(struct pd_followed) all;
	PD_VEC(uint32_t) free_places;
};

void pd_followed_threads_init(struct pd_followed_threads *threads, struct pd_outbox *outbox,
			      struct pd_names *names);
void pd_followed_threads_release(struct pd_followed_threads *threads);

/* A PD_SWITCH, PD_FORK, PD_EXEC, PD_EXIT or PD_LOST. Other kinds are ignored. */
void pd_follow_task(struct pd_followed_threads *threads, const struct pd_record *record);
/*
 * Takes a sample that shows its thread was running. A clock sample also accounts for some of that
 * time. Returns by how much its period exceeds the time that the thread ran.
 */
uint64_t pd_follow_sample(struct pd_followed_threads *threads, const struct pd_record *record,
			  bool is_of_clock);
/* A sample that was taken as its thread left a CPU. */
void pd_follow_leaving(struct pd_followed_threads *threads, const struct pd_record *record);
/* Ends every open period at that time, and forgets the threads. */
void pd_follow_to_end(struct pd_followed_threads *threads, uint64_t time);

/* `room` holds one name=value, which goes before the sample's other fields. */
static inline void pd_prepend_field(struct pd_sample *sample, struct pd_buf *room)
{
	if (sample->extras.length)
		pd_put_char(room, '\t');
	pd_put_text(room, sample->extras);
	sample->extras = pd_buf_text(room);
}

static inline void pd_set_state(struct pd_sample *sample, enum pd_run_state state,
				struct pd_buf *room)
{
	room->length = 0;
	pd_put_text(room, PD_TEXT(PD_STATE "="));
	pd_put_text(room, pd_run_state_word(state));
	pd_prepend_field(sample, room);
}
