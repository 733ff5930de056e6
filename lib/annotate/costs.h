/*
 * costs: the samples of a stream, counted by function and by the address in it.
 *
 * It is a sink, and reads no DWARF and no code: those wait until the functions to show are known.
 * The caller owns it. It borrows the profile, which chooses the events and keeps their totals.
 */
#pragma once

#include "annotate/kcore.h"
#include "debuginfo/locator.h"
#include "debuginfo/symbols/image.h"
#include "profile/profile.h"

/* What the addresses of a function count from. */
enum pd_address_kind {
	PD_NO_ADDRESS,
	PD_RUN_TIME_ADDRESS,
	PD_FILE_OFFSET, /* the file is missing */
	PD_ELF_ADDRESS,
};

/* One build's code of one name, in one event. */
struct pd_hit_function {
	pd_name event, symbol, path;
	struct pd_build_id build_id;
	struct pd_image *image; /* the resolver's; NULL if no mapping tells the file */
	enum pd_address_kind address_kind;
	bool has_extent;
	uint64_t start, size;
	struct pd_text copied_code; /* of generated code */
	struct pd_kcore kcore;
	pd_name arch;    /* as the recording says */
	time_t recorded; /* by then it had been built; 0: not known */

	/* Once it has been gathered. */
	struct pd_tally self;
	struct pd_tally children; /* of the samples that have it anywhere in their stacks */
	PD_VEC(uint32_t) visits;
	PD_VEC(struct pd_sampled_site) sampled; /* see pd_costs_sort_sampled */
};

/* An address that was sampled, or the last byte of a call. */
struct pd_site {
	uint64_t address;
	pd_name srcline; /* as the input gives it, or PD_NONE */
	uint32_t is_own; /* it is the sample's, and not a caller's */
};

struct pd_sampled_site {
	struct pd_site site;
	struct pd_tally tally;
};

/*
 * The sites at which one stack has one function. They are counted together, as two may prove to
 * be one line, where the sample must count once.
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
	PD_VEC(struct pd_hit_function) functions;
	struct pd_keyset visits;
	struct pd_tallies visit_tallies;

	struct pd_batcher batcher;
	struct pd_keyset function_keys, copies;
	struct pd_recent_function *recent_functions;
	PD_VEC(struct pd_site_in_stack) stack;
	uint64_t frames_before;       /* in all earlier stacks */
	PD_VEC(uint64_t) last_frames; /* by function: its place among all frames, plus one */
	PD_VEC(struct pd_site) sites;
	struct pd_kcore kcore; /* of this input */
	bool has_sought_kcore;
};

/* All zeros can be released. The caller sets `sink.finish`, in which the images can be read. */
void pd_costs_init(struct pd_costs *costs, struct pd_profile *profile, struct pd_choice *symbols,
		   bool with_callers);
void pd_costs_release(struct pd_costs *costs);
/* After the last sample, gives each function its costs and its visits. */
void pd_costs_gather(struct pd_costs *costs);
/* Then gives one function the sites that have samples of their own, by address. */
void pd_costs_sort_sampled(const struct pd_costs *costs, struct pd_hit_function *function);

static inline const struct pd_visit *pd_visit_at(const struct pd_costs *costs, uint32_t number,
						 size_t *site_count)
{
	struct pd_text key = costs->visits.keys.items[number];

	*site_count = (key.length - sizeof(struct pd_visit)) / sizeof(struct pd_site);
	return (const struct pd_visit *)key.bytes;
}
