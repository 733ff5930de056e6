/*
 * svg: a flame graph as one file. It is a finished picture, followed by the data and the script
 * with which a browser draws it again at any zoom.
 */
#pragma once

#include "base/output.h"
#include "view/flame/stacks.h"

/* A zeroed struct gives the defaults. The texts are borrowed. */
struct pd_flame_style {
	const char *title;
	const char *unit; /* of folded values */
	unsigned width;   /* 0: the window's */
	bool has_min_width;
	bool min_width_is_percent; /* else pixels */
	double min_width;
	bool is_inverted;
	bool omits_script;
};

bool pd_write_flame(struct pd_output *output, const struct pd_flame_stacks *stacks,
		    const struct pd_flame_style *style, const struct pd_names *names);
