/*
 * stacks: the strings, files, functions, frames and stacks that all of a profile's tracks share.
 * Set `names` and zero the rest.
 */
#pragma once

#include "base/map.h"
#include "model/record.h"

enum pd_firefox_category {
	PD_FIREFOX_OTHER,
	PD_FIREFOX_USER,
	PD_FIREFOX_KERNEL,
	PD_FIREFOX_BLOCKED,
	PD_FIREFOX_PREEMPTED,
	PD_FIREFOX_SPAN,
	PD_FIREFOX_CATEGORIES,
};

struct pd_firefox_pair {
	uint32_t first, second;
};

struct pd_firefox_step {
	uint32_t symbol, path, category, stack;
};

/* Numbers distinct pairs 0, 1, 2... in the order first seen. */
struct pd_firefox_pairs {
	struct pd_map numbers;
	PD_VEC(struct pd_firefox_pair) all;
};

struct pd_firefox_stacks {
	struct pd_names *names;
	struct pd_keyset strings;
	struct pd_firefox_pairs files;     /* a path, and nothing */
	struct pd_firefox_pairs functions; /* a symbol, and a path */
	struct pd_firefox_pairs frames;    /* a function, and a category */
	struct pd_firefox_pairs stacks;    /* the caller's stack plus one, and a frame */
	/* The last sample's frames. Most of the next one's are the same. */
	PD_VEC(struct pd_firefox_step) last;
};

void pd_firefox_stacks_release(struct pd_firefox_stacks *stacks);
uint32_t pd_firefox_string(struct pd_firefox_stacks *stacks, struct pd_text text);
/*
 * Returns the sample's stack number. The innermost frame gets `category`, unless that is
 * PD_FIREFOX_OTHER.
 */
uint32_t pd_firefox_stack(struct pd_firefox_stacks *stacks, const struct pd_sample *sample,
			  enum pd_firefox_category category);
