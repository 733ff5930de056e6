/*
 * folded: reads `root;...;leaf VALUE` lines, and the `root;...;leaf BEFORE AFTER` of a comparison.
 *
 * A name may end in a number, so one line cannot tell the two apart. Unless the caller says which
 * it is, input is a comparison only if every line has two numbers, and lines wait until that shows.
 */
#pragma once

#include "format/format.h"

struct pd_stage *pd_folded_reader_new(const struct pd_reading *reading);
bool pd_starts_as_folded(struct pd_text start, bool is_last);
