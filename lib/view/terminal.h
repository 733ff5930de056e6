/*
 * terminal: how wide a table may be and whether it has colour, and how names are shortened to fit.
 */
#pragma once

#include "base/output.h"

enum pd_colour {
	PD_NO_COLOUR,
	PD_RED,
	PD_GREEN,
};

/* The thresholds are the same as perf's. */
static inline enum pd_colour pd_colour_of_share(double percent)
{
	return percent >= 5 ? PD_RED : percent >= 0.5 ? PD_GREEN : PD_NO_COLOUR;
}

struct pd_terminal {
	size_t width; /* 0: not a terminal, so nothing is shortened */
	bool has_colour;
};

/* Heeds COLUMNS, NO_COLOR and TERM=dumb. */
struct pd_terminal pd_terminal_of(const struct pd_output *output);
void pd_start_colour(struct pd_buf *out, struct pd_terminal terminal, enum pd_colour colour);
void pd_end_colour(struct pd_buf *out, struct pd_terminal terminal, enum pd_colour colour);

/* In columns. */
size_t pd_text_width(struct pd_text text);
/*
 * Shortens a name by dropping template arguments, innermost first, and then the middle. Returns the
 * width used.
 */
size_t pd_put_fitted(struct pd_buf *out, struct pd_text text, size_t width);
