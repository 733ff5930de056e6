/*
 * trace_tree: a profile's traces as a tree, in which those that start alike share their nodes.
 *
 * The traces are sorted, so a node is just a range of them and takes no memory. It borrows the
 * profile.
 */
#pragma once

#include "profile/profile.h"

/* The traces from `first` to before `end`, which agree in their first `level` names. */
struct pd_trace_node {
	uint32_t first, end, level;
};

struct pd_sorted_trace {
	const pd_name *names;
	uint32_t count;
	uint32_t shared;        /* names in common with the trace before */
	uint32_t next_lower;    /* the next trace that has fewer in common with its own neighbour */
	uint64_t period_before; /* the sum of all earlier traces, modulo 2^64 */
};

struct pd_trace_tree {
	struct pd_sorted_trace *traces; /* and an empty one after them */
	uint32_t count;
};

struct pd_trace_tree pd_trace_tree_of(const struct pd_profile *profile);

static inline void pd_trace_tree_release(struct pd_trace_tree *tree)
{
	free(tree->traces);
}

/* The node at that level in which trace `first` is the first. */
static inline struct pd_trace_node pd_trace_node_at(const struct pd_trace_tree *tree,
						    uint32_t first, uint32_t level)
{
	uint32_t end = first + 1;

	while (tree->traces[end].shared >= level)
		end = tree->traces[end].next_lower;
	return (struct pd_trace_node){ first, end, level };
}

static inline uint64_t pd_trace_node_period(const struct pd_trace_tree *tree,
					    struct pd_trace_node node)
{
	return tree->traces[node.end].period_before - tree->traces[node.first].period_before;
}
