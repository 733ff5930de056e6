/*
 * costs: the samples of a stream, counted by function and by the address in it.
 *
 * It is a sink, and reads no DWARF and no code: those wait until the functions to show are known.
 * The caller owns it. It borrows the profile, which chooses the events and keeps their totals.
 */
#pragma once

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
	struct pd_text copied_code; /* of code that has no ELF file */
	pd_name arch;               /* as the recording says */
	time_t recorded;            /* by then it had been built; 0: not known */

	struct pd_tally self;
	struct pd_tally children; /* of the samples that have it anywhere in their stacks */
	uint64_t last_sample;
	uint32_t last_frame;

	/* Once it has been gathered. */
	PD_VEC(struct pd_site *) sites; /* by address */
	PD_VEC(uint32_t) recursions;
};

/* An address that was sampled, or the last byte of a call. */
struct pd_site {
	uint64_t address;
	uint32_t function;
	pd_name srcline; /* as the input gives it, or PD_NONE */
	struct pd_tally self;
	struct pd_tally alone; /* of the samples whose stacks have the function only here */
};

struct pd_costs {
	struct pd_sink sink;
	struct pd_profile *profile;
	struct pd_choice *symbols; /* borrowed; NULL for all */
	bool with_callers;
	PD_VEC(struct pd_hit_function) functions;
	PD_VEC(struct pd_site) sites;
	/* Each is the sorted numbers of the sites at which one stack has one function. */
	struct pd_keyset recursions;
	PD_VEC(struct pd_tally) recursion_tallies;

	struct pd_keyset function_keys, site_keys;
	struct pd_arena copies;
	PD_VEC(struct pd_site_in_stack) stack;
	PD_VEC(uint32_t) recursion;
	struct pd_recent_function *recent_functions;
	struct pd_recent_site *recent_sites;
	uint64_t sample_count;
};

/* All zeros can be released. The caller sets `sink.finish`, in which the images can be read. */
void pd_costs_init(struct pd_costs *costs, struct pd_profile *profile, struct pd_choice *symbols,
		   bool with_callers);
void pd_costs_release(struct pd_costs *costs);
/* After the last sample, gives each function its sites and recursions. */
void pd_costs_gather(struct pd_costs *costs);
/* Puts those of one function in order. */
void pd_sort_sites(struct pd_hit_function *function);
