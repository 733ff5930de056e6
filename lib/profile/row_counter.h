/*
 * row_counter: the per-sample path of a profile, which finds each sample's rows and adds to them.
 *
 * The profile owns its counter.
 */
#pragma once

#include "profile/profile.h"
#include "profile/row_memo.h"
#include "profile/value_memo.h"

struct pd_row_counter {
	struct pd_profile *profile;
	bool is_plain;           /* a place's context is the comm, or nothing */
	bool can_recall_callers; /* no key asks for a frame's address */
	bool needs_frame_lines;
	bool batches_rows, counts_self_only, spreads_self_only;
	pd_name comm_mask;
	struct pd_row_memo memo;
	struct pd_text lone_field; /* the name of the only key, if that may be a name=value field */
	struct pd_value_memo value_memo;
	struct pd_waiting_sample {
		struct pd_row_place place;
		struct pd_tally tally;
	} waiting[64]; /* if it counts self only */
	size_t waiting_count;
	uint32_t sweeps; /* of the names, as far as they have been heeded */
	uint64_t samples;
	struct pd_run_buffer row;
	PD_VEC(uint32_t) frame_rows;
	struct pd_batcher rows, traces;
	struct pd_keyset contexts;
};

struct pd_row_counter *pd_row_counter_new(struct pd_profile *profile);
void pd_row_counter_free(struct pd_row_counter *counter);
PD_DEFINE_AUTO(pd_row_counter)

/* The sums must be known to fit. */
void pd_count_sample(struct pd_row_counter *counter, const struct pd_record *record, pd_name event,
		     struct pd_tally tally);
/* The same for the sum of one place's samples, if it `counts_self_only`. */
void pd_count_sum(struct pd_row_counter *counter, const struct pd_record *record, pd_name event,
		  struct pd_tally tally);
/* Until this is called, the last samples may be missing from the profile. */
void pd_row_counter_finish(struct pd_row_counter *counter);

/* Counts the samples that wait. Call it after each sweep, before their names can be freed. */
void pd_row_counter_catch_up(struct pd_row_counter *counter);

bool pd_profile_has_lanes(const struct pd_profile *profile);
struct pd_lane *pd_counting_lane_new(struct pd_sink *sink);

/* The rest is what the counter and its lanes have in common. */

static inline struct pd_row_place pd_own_place(const struct pd_row_counter *counter,
					       const struct pd_sample *sample, pd_name event)
{
	return (struct pd_row_place){ event, sample->comm & counter->comm_mask, sample->symbol,
				      sample->path };
}

static inline bool pd_has_trace(const struct pd_profile *profile, const struct pd_sample *sample)
{
	return profile->with_traces && (sample->symbol || pd_stack_has_names(&sample->stack));
}

/* Appends it. `frame_rows` is read only if the profile has children and the stack has names. */
void pd_put_trace_of(const struct pd_profile *profile, const struct pd_sample *sample, uint32_t own,
		     const uint32_t *frame_rows, struct pd_run_buffer *traces);
