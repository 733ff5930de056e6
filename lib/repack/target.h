/*
 * target: the perf.data being written from records, and what both ways of writing it share.
 */
#pragma once

#include "perfdata/carried.h"
#include "perfdata/container.h"

struct pd_target {
	struct pd_container *container;
	struct pd_output *output;
	struct pd_buf *out; /* where records go: `early` until the container has started */
	struct pd_buf early;
	struct pd_carried_writer carried;
	bool marks_rounds;
	uint64_t round_end;
	uint64_t sample_times[2]; /* first and last, for perf's --time in percent */
	struct pd_names *names;
	struct pd_diag *diag;
};

/* The target must not move. It borrows its arguments. */
void pd_target_init(struct pd_target *target, struct pd_output *output, struct pd_names *names);
void pd_target_release(struct pd_target *target);

/* In a form that perf 6.1 accepts. */
void pd_target_add_event(struct pd_target *target, struct perf_event_attr attr, const uint64_t *ids,
			 size_t id_count, pd_name name);
bool pd_target_start(struct pd_target *target);

static inline bool pd_target_has_started(const struct pd_target *target)
{
	return target->out != &target->early;
}

/* A PD_INFO, PD_BUILD_ID or PD_DROPPED record. */
void pd_target_put_header(struct pd_target *target, const struct pd_record *record);
/* The sample's frames as the kernel writes a chain, in at most `room` bytes. */
void pd_put_chain(struct pd_buf *out, const struct pd_sample *sample, size_t room);
void pd_target_note_time(struct pd_target *target, uint64_t time);
/* Call it after each record. */
bool pd_target_drain(struct pd_target *target);
bool pd_target_finish(struct pd_target *target, bool is_whole);
