/*
 * costs: a sink that counts samples by function and by address within the function.
 *
 * It reads no DWARF and no code, which are needed only for the functions that end up being shown.
 * The caller owns it. It borrows the profile, which chooses the events and keeps their totals.
 */
#pragma once

#include "annotate/hit_functions.h"
#include "profile/profile.h"

/* An address that was sampled, or the last byte of a call. */
struct pd_site {
	uint64_t address;
	pd_name srcline; /* as the input gives it, or PD_NONE */
	uint32_t is_own; /* the sample's own address, not a caller's */
};

struct pd_sampled_site {
	struct pd_site site;
	struct pd_tally tally;
};

/*
 * All the sites in one function that one call stack passes through. They are kept together because
 * two of them may be on the same source line, where the sample must count only once.
 */
struct pd_visit {
	uint64_t function;
	struct pd_site sites[]; /* only the first can be the sample's own */
};

struct pd_costs {
	struct pd_sink sink;
	struct pd_profile *profile;
	struct pd_choice *symbols; /* borrowed; NULL for all */
	bool with_callers;
	struct pd_hit_functions functions;
	struct pd_keyset visits;
	struct pd_tallies visit_tallies;

	struct pd_batcher batcher;
	struct pd_recent_hit *recent_hits; /* NULL if there are no lanes */
	uint64_t era; /* changes with any record but a sample, which may change the hits */
	PD_VEC(struct pd_site_in_stack) stack;
	uint64_t frames_before;       /* in all earlier stacks */
	PD_VEC(uint64_t) last_frames; /* by function: its place among all frames, plus one */
	PD_VEC(struct pd_site) sites;
};

/*
 * A zeroed struct can be released. The caller sets `sink.finish`. The images are still readable
 * while that runs.
 */
void pd_costs_init(struct pd_costs *costs, struct pd_profile *profile, struct pd_choice *symbols,
		   bool with_callers);
void pd_costs_release(struct pd_costs *costs);
/* Call it after the last sample. It gives each function its costs and its visits. */
void pd_costs_gather(struct pd_costs *costs);
/* After pd_costs_gather: lists a function's directly sampled sites, sorted by address. */
void pd_costs_sort_sampled(const struct pd_costs *costs, struct pd_hit_function *function);

static inline const struct pd_visit *pd_visit_at(const struct pd_costs *costs, uint32_t number,
						 size_t *site_count)
{
	struct pd_text key = costs->visits.keys.items[number];

	*site_count = (key.length - sizeof(struct pd_visit)) / sizeof(struct pd_site);
	return (const struct pd_visit *)key.bytes;
}
