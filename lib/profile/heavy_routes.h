/*
 * heavy_routes: cuts a profile's traces down to the routes that its call trees can show.
 *
 * A branch weighs no more than any call along it. So a trace is cut at each call that is below the
 * limit in the whole profile. The routes that are left are short, and mostly alike.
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
 * A route has a token for each frame, followed by the frame's symbol if `trace_step` is 2. An odd
 * token starts a tree, and is twice its row's place among the wanted, plus one. A recursive
 * function does so once in a trace, at the frame that leaves the most to show. Any other token is
 * twice a symbol.
 */
struct pd_routes {
	struct pd_keyset runs;
	struct pd_tallies tallies;
};

enum {
	PD_MOST_ROUTE_PARTS = 8
};

struct pd_heavy_routes {
	/* One for each thread. A route may be in several. */
	struct pd_routes parts[PD_MOST_ROUTE_PARTS];
	size_t part_count;
	pd_name *first_symbols; /* by wanted row; PD_NONE for a row that is no frame */
};

/* It frees the profile's traces. */
struct pd_heavy_routes pd_heavy_routes_of(struct pd_profile *profile,
					  const struct pd_wanted_trees *wanted);
void pd_heavy_routes_release(struct pd_heavy_routes *routes);
