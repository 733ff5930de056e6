/*
 * trace_tree: a profile's traces as a tree, in which those that start alike share their nodes.
 *
 * Each node is followed by all that are below it.
 */
#pragma once

#include "profile/profile.h"

struct pd_trace_node {
	pd_name symbol; /* PD_NONE for a row that is no frame */
	uint32_t end;   /* of the nodes below it */
	uint64_t period;
};

struct pd_trace_tree {
	PD_VEC(struct pd_trace_node) nodes;
};

/* Is told of each node that has a row, unless a node above it has the same. */
typedef void pd_row_node_visitor(void *context, uint32_t row, uint32_t node);

struct pd_trace_tree pd_trace_tree_of(const struct pd_profile *profile, pd_row_node_visitor *visit,
				      void *context);

static inline void pd_trace_tree_release(struct pd_trace_tree *tree)
{
	free(tree->nodes.items);
}
