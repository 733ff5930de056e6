/*
 * trace_tree: a profile's traces as trees, in which those that start alike share their nodes.
 *
 * Each node is followed by all that are below it. Every thread builds a tree of a part of the
 * traces, so nodes that could be one may be a few.
 */
#pragma once

#include "profile/profile.h"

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
	PD_VEC(struct pd_node_numbers) starts;
	size_t wanted_count;
};

/* `wanted` are rows. */
struct pd_trace_tree pd_trace_tree_of(const struct pd_profile *profile, const uint32_t *wanted,
				      size_t wanted_count);
void pd_trace_tree_release(struct pd_trace_tree *tree);

static inline size_t pd_trace_tree_parts(const struct pd_trace_tree *tree)
{
	return tree->starts.count / tree->wanted_count;
}

/*
 * The nodes of one part that have a wanted row, unless a node above has the same. So a recursive
 * function joins a trace once, at the frame that leaves the most of it to show.
 */
static inline const struct pd_node_numbers *pd_trace_starts(const struct pd_trace_tree *tree,
							    size_t part, size_t wanted)
{
	return &tree->starts.items[part * tree->wanted_count + wanted];
}
