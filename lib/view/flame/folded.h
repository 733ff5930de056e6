/*
 * folded: reads `root;...;leaf VALUE` lines, and the `root;...;leaf BEFORE AFTER` of a comparison.
 *
 * A name may end in a number, so one line cannot tell the two apart. Unless the caller says which
 * it is, input is a comparison only if every line has two numbers, and until one has not, both
 * readings are kept. The caller owns the struct, sets the first three members and zeroes the rest.
 */
#pragma once

#include "format/format.h"
#include "view/flame/stacks.h"

struct pd_folded {
	enum pd_folded_form form;
	struct pd_names *names;
	struct pd_diag *diag;

	struct pd_flame_stacks plain, diff;
	uint64_t lines_of_one, lines_of_two; /* numbers */
	struct pd_buf last_stack;            /* sorted lines mostly start like the one before */
	PD_VEC(pd_flame_frame) frames;
};

/* A malformed line is a loss. An input with hardly anything else fails. */
bool pd_folded_read(struct pd_folded *folded, struct pd_source *source);
/* Moves all that was read into `stacks`, which must be empty. */
void pd_folded_finish(struct pd_folded *folded, struct pd_flame_stacks *stacks);
void pd_folded_release(struct pd_folded *folded);
