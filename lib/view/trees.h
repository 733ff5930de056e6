/*
 * trees: the call tree under each row of a table.
 *
 * The caller owns the trees, which borrow the profile and the view. They use up the profile's
 * traces.
 */
#pragma once

#include "view/terminal.h"
#include "view/view.h"

struct pd_trees;

/* For the rows that the ranking shows. Their weights must be set. */
struct pd_trees *pd_trees_new(struct pd_profile *profile, const struct pd_view *view,
			      const struct pd_ranking *ranking, struct pd_terminal terminal);
void pd_trees_free(struct pd_trees *trees);
PD_DEFINE_AUTO(pd_trees)

/* A line that says how to read them. */
void pd_trees_put_heading(const struct pd_trees *trees, struct pd_buf *out);
/* Call it for each row in the order of the ranking. */
void pd_trees_put(struct pd_trees *trees, uint32_t row, struct pd_buf *out);
