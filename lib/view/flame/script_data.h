/*
 * script_data: the stacks as the graph's script reads them, with those too narrow to draw at first.
 *
 * They are lines in <metadata> elements of two classes, which may be many, since XML parsers limit
 * a text's length. A line of "frames" is `COLOUR NAME`; frames are numbered from 0. A line of
 * "stacks" is `VALUE OTHER SHARED FRAME...`: the first SHARED frames of the stack before, and more.
 */
#pragma once

#include "base/output.h"
#include "view/flame/layout.h"

/* With `only_wide`, each stack ends at its last box that is wide enough. */
bool pd_write_flame_data(struct pd_output *output, const struct pd_flame_layout *layout,
			 const struct pd_names *names, bool only_wide);
