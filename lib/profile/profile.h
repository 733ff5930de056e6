/*
 * profile: the samples of a stream, counted into rows. Every report, graph and summed export is a
 * view of one.
 *
 * It is a sink. Rows are numbered from 0 as they are first met. The caller owns the profile, which
 * borrows the names and the diag.
 */
#pragma once

#include "model/stage.h"
#include "profile/batcher.h"
#include "profile/spread.h"
#include "profile/weight.h"

struct pd_profile_options {
	struct pd_key_options keys;
	struct pd_arguments events;
	const char *weight; /* a field, or NULL */
	bool with_children;
	bool with_spreads;
	bool with_plain_periods; /* beside the sums of the weight */
	bool with_traces;        /* for call trees */
	bool traces_start_at_leaf;
	bool keeps_folded_events; /* whatever `events` says */
	bool joins_twins;         /* a hybrid CPU's two events count as one, if both are chosen */
};

struct pd_event_total {
	pd_name name, details;
	pd_name title;  /* its name, and that of a hybrid event joined to it */
	pd_name weight; /* the field that its periods are sums of, or PD_NONE */
	bool is_chosen, has_rows;
	bool is_weighed_here; /* weighted by this profile, not already in input totals */
	uint64_t last_input;  /* the number of the last input that had a sample of it */
	struct pd_tally counted;
	struct pd_tally dropped; /* filtered out by earlier stages or commands */
	uint64_t lost;
	uint64_t plain_period;
	bool lacks_plain_periods; /* as totals of a weight do */
};

struct pd_children {
	struct pd_tally tally; /* of the samples that are in the row or have a caller in it */
	uint64_t last_sample;  /* keeps recursion from counting twice */
};

struct pd_profile {
	struct pd_sink sink;
	struct pd_keys *keys;
	struct pd_keyset rows;
	struct pd_tallies self;               /* by row */
	PD_VEC(struct pd_children) children;  /* by row, if `with_children` */
	PD_VEC(struct pd_event_total) events; /* in the order first named */
	bool with_children, with_traces, keeps_folded_events, joins_twins;
	bool with_plain_periods, with_spreads;
	struct pd_spreads spreads;
	PD_VEC(uint64_t) plain_periods; /* by row */
	struct pd_weight *weight;       /* or NULL */
	/*
	 * With children, a trace is the row of each frame, followed by the frame's symbol if
	 * `trace_step` is 2, as it is when no key holds that. Without, it is a row and then
	 * symbols.
	 */
	size_t trace_step;
	bool traces_start_at_leaf;
	struct pd_keyset traces;
	struct pd_tallies trace_tallies;

	const char *input_name; /* for messages; the caller sets it */
	struct pd_crew *crew;   /* for counting and for views; the caller may set it */
	uint64_t starts, ends;
	uint64_t too_large; /* records left out because a sum would overflow */
	bool has_samples, saw_call_chain, saw_total;
	bool saw_caller; /* totals give a sample with no call chain a stack of one frame */

	PD_VEC(uint32_t) event_ordinals; /* by name: the place among `events`, plus one */
	struct pd_map twins;             /* the same, by the name without its PMU */
	struct pd_choice *event_choice;
	struct pd_row_counter *counter;
};

bool pd_profile_new(struct pd_profile **made, const struct pd_profile_options *options,
		    struct pd_names *names, struct pd_diag *diag);
void pd_profile_free(struct pd_profile *profile);
PD_DEFINE_AUTO(pd_profile)
/* The number of a row, which is added with no samples if it is new. */
uint32_t pd_profile_add_row(struct pd_profile *profile, const struct pd_run_buffer *row);

/* Its place among `events` plus one, or 0 if the profile has not met it. */
static inline uint32_t pd_event_ordinal(const struct pd_profile *profile, pd_name name)
{
	return name < profile->event_ordinals.count ? profile->event_ordinals.items[name] : 0;
}

/* Whether its next sample is simply to be counted by its period. */
static inline bool pd_needs_no_checks(const struct pd_profile *profile,
				      const struct pd_event_total *event)
{
	return event->last_input == profile->starts && event->has_rows && !event->is_weighed_here;
}

/* An event that the profile has met. */
static inline struct pd_event_total *pd_profile_event(const struct pd_profile *profile,
						      pd_name name)
{
	return &profile->events.items[profile->event_ordinals.items[name] - 1];
}

/* What the event's periods are called: "period", or the name of the weight field. */
const char *pd_profile_measure(const struct pd_profile *profile, pd_name event);
/* As pd_event_detail and pd_event_unit. */
struct pd_text pd_profile_detail(const struct pd_profile *profile, pd_name event, const char *name);
struct pd_text pd_profile_unit(const struct pd_profile *profile, pd_name event);

static inline struct pd_run pd_run_at(const struct pd_keyset *runs, uint32_t number)
{
	struct pd_text key = runs->keys.items[number];

	return (struct pd_run){ (const pd_name *)key.bytes, key.length / sizeof(pd_name) };
}

/* How many names two runs start with in common. */
static inline size_t pd_count_shared(struct pd_run a, struct pd_run b)
{
	size_t most = PD_MIN(a.count, b.count), shared = 0;

	while (shared < most && a.names[shared] == b.names[shared])
		shared++;
	return shared;
}

enum {
	PD_RUNS_AHEAD = 16
};

/* For a loop over runs in another order: the numbers of those half as far ahead, and that far. */
PD_PREFETCHER pd_prefetch_runs(const struct pd_keyset *runs, const struct pd_tallies *tallies,
			       uint32_t sooner, uint32_t later)
{
	__builtin_prefetch(&runs->keys.items[later]);
	__builtin_prefetch(&tallies->items[sooner]);
	pd_keyset_prefetch(runs, sooner);
}

/* What a row is ranked by. */
static inline struct pd_tally pd_profile_weight(const struct pd_profile *profile, uint32_t row)
{
	return profile->with_children ? profile->children.items[row].tally
				      : profile->self.items[row];
}
