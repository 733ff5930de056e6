/*
 * edit: the stage that takes frames out of stacks. No sample is dropped, so totals stay the same.
 */
#pragma once

#include "model/choice.h"
#include "model/stage.h"

/* Regular expressions for symbols, which apply in this order. */
struct pd_edit_options {
	struct pd_arguments root_at, keep, drop;
};

static inline bool pd_edits_stacks(const struct pd_edit_options *options)
{
	return options->root_at.list.count || options->keep.list.count || options->drop.list.count;
}

/* NULL if there is nothing to edit, or after a failure. */
struct pd_stage *pd_editor_new(const struct pd_edit_options *options, struct pd_names *names,
			       struct pd_diag *diag);
