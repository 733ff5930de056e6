/*
 * trace_tree: a profile's heavy routes as trees, in which those that start alike share their nodes.
 *
 * Each node is followed by all that are below it. Every thread builds a tree of a part of the
 * routes, so nodes that could be one may be a few.
 */
#pragma once

#include "profile/heavy_routes.h"

struct pd_trace_node {
	pd_name symbol; /* PD_NONE for a row that is no frame */
	uint32_t end;   /* of the nodes below it */
	uint64_t period;
};

struct pd_node_numbers {
	uint32_t *items;
	size_t count, capacity;
};

struct pd_trace_tree {
	struct pd_trace_node *nodes;
	/* By part, and then by wanted row: the nodes at which its tree starts. */
	struct pd_node_numbers *starts[PD_MOST_ROUTE_PARTS];
	size_t part_count, wanted_count;
};

/* It frees the profile's traces. */
struct pd_trace_tree pd_trace_tree_of(struct pd_profile *profile,
				      const struct pd_wanted_trees *wanted);
void pd_trace_tree_release(struct pd_trace_tree *tree);
