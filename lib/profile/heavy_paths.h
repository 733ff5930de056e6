/*
 * heavy_paths: cuts a profile's traces down to the pieces that its call trees can show.
 *
 * A branch weighs no more than any call along it. So a trace is cut at each call that is below the
 * limit in the whole profile. The pieces that are left are short, and mostly alike.
 */
#pragma once

#include "profile/profile.h"

struct pd_wanted_trees {
	const uint32_t *rows;
	size_t count;
	const uint64_t *wholes; /* for every row of the profile: what its percentages are of */
	double percent_limit;
};

/*
 * A path has a token for each frame, followed by the frame's symbol if `trace_step` is 2. An odd
 * token starts a tree, and is twice its row's place among the wanted, plus one. A recursive
 * function does so once in a trace, at the frame that leaves the most to show. Any other token is
 * twice a symbol.
 */
struct pd_paths {
	struct pd_keyset runs;
	struct pd_tallies tallies;
};

enum {
	PD_MOST_PATH_PARTS = 8
};

struct pd_heavy_paths {
	struct pd_paths
		parts[PD_MOST_PATH_PARTS]; /* one for each thread; a path may be in several */
	size_t part_count;
	pd_name *first_symbols; /* by wanted row; PD_NONE for a row that is no frame */
};

/* It frees the profile's traces. */
struct pd_heavy_paths pd_heavy_paths_of(struct pd_profile *profile,
					const struct pd_wanted_trees *wanted);
void pd_heavy_paths_release(struct pd_heavy_paths *paths);
