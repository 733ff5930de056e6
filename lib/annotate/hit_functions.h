/*
 * hit_functions: numbers the functions that frames lie in, and finds each frame's address in its
 * function's own terms. Set `names` and zero the rest.
 */
#pragma once

#include "annotate/kcore.h"
#include "debuginfo/locator.h"
#include "debuginfo/symbols/image.h"
#include "model/tally.h"

/* What a function's addresses are relative to. */
enum pd_address_kind {
	PD_NO_ADDRESS,
	PD_RUN_TIME_ADDRESS,
	PD_FILE_OFFSET, /* used when the file is missing */
	PD_ELF_ADDRESS,
};

/* A sampled function. There is one for each symbol, build and event. */
struct pd_hit_function {
	pd_name event, symbol, path;
	struct pd_build_id build_id;
	struct pd_image *image; /* owned by the resolver; NULL if there is no mapping */
	enum pd_address_kind address_kind;
	bool has_extent;
	uint64_t start, size;
	struct pd_text copied_code; /* only for JIT code */
	struct pd_kcore kcore;
	pd_name arch;    /* as the recording says */
	time_t recorded; /* the input's modification time; 0: not known */

	/* Set by pd_costs_gather. */
	struct pd_tally self;
	struct pd_tally children; /* of the samples that have it anywhere in their stacks */
	PD_VEC(uint32_t) visits;
	PD_VEC(struct pd_sampled_site) sampled; /* see pd_costs_sort_sampled */
};

struct pd_hit_functions {
	struct pd_names *names;
	PD_VEC(struct pd_hit_function) all;

	struct pd_keyset keys, copies;
	struct pd_recent_function *recent;
	struct pd_kcore kcore; /* of this input */
	bool has_sought_kcore;
};

/* A frame of the sample in hand. */
struct pd_hit_frame {
	uint64_t address;
	pd_name event, symbol, path, srcline;
	bool is_own;
	const struct pd_scope *scope; /* NULL if it has no address */
};

struct pd_function_place {
	uint32_t function;
	uint64_t address;
};

/* Call it before each input. */
void pd_hit_functions_start(struct pd_hit_functions *functions);
struct pd_function_place pd_place_frame(struct pd_hit_functions *functions,
					struct pd_locator *locator,
					const struct pd_hit_frame *frame);
void pd_hit_functions_release(struct pd_hit_functions *functions);
