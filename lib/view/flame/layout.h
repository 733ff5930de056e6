/*
 * layout: puts stacks side by side in the order of their names, and finds the boxes worth drawing.
 *
 * A box is a run of neighbouring stacks that agree up to some depth, so no tree is built. The
 * caller owns the layout, which borrows the stacks.
 */
#pragma once

#include "view/flame/stacks.h"

struct pd_flame_column {
	const pd_flame_frame *frames;
	uint32_t depth;
	uint32_t shared;     /* frames in common with the column before */
	uint32_t wide_depth; /* how many of its frames lie in boxes that are wide enough */
	struct pd_flame_weight weight;
	double start; /* the sum of the values before it */
};

struct pd_flame_box {
	pd_flame_frame frame;
	uint32_t level; /* the roots are on level 1, above the box for the whole */
	double start;
	struct pd_flame_weight weight;
	double own_change; /* in a comparison, of the stack that ends in it */
};

struct pd_flame_layout {
	PD_VEC(struct pd_flame_column) columns;
	PD_VEC(struct pd_flame_box) boxes;
	struct pd_flame_weight total;
	double vanished;        /* in a diff, the earlier value of stacks that are gone */
	double greatest_change; /* and the most that one stack grew or shrank by */
	uint32_t levels;        /* the highest among the boxes */
};

/* A box is wide enough if it has `least_share` of the total, before or after. */
void pd_flame_lay_out(struct pd_flame_layout *layout, const struct pd_flame_stacks *stacks,
		      const struct pd_flame_graph *graph, double least_share);
/* The function whose own value grew most in a comparison, or PD_NONE, and that value. */
pd_name pd_flame_most_grown(const struct pd_flame_layout *layout, struct pd_flame_weight *own);
void pd_flame_layout_release(struct pd_flame_layout *layout);
