/*
 * diff_report: a diff, largest change first, written in the view's format.
 */
#pragma once

#include "profile/diff.h"
#include "view/view.h"

/* Sorts and cuts the diff's ranking. */
bool pd_write_diff(struct pd_diff *diff, const struct pd_view *view, struct pd_output *output);
