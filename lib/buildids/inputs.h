/*
 * inputs: the builds that a command's inputs name, whether each is a stream or a list.
 */
#pragma once

#include "buildids/hits.h"

/*
 * `hits` selects among a stream's builds; a list is taken whole. Leaves `list` sorted.
 * With `pipe_may_be_empty`, a pipe of no bytes is a list of nothing and not a failure.
 */
bool pd_read_builds(struct pd_build_list *list, const struct pd_reader_options *inputs,
		    enum pd_hits hits, bool pipe_may_be_empty, struct pd_diag *diag);

/* Names them: as losses from `least_lost` up, unless that is PD_UNTOUCHED, else as warnings. */
void pd_say_builds_without_id(const struct pd_build_list *list, enum pd_touch least_lost,
			      struct pd_diag *diag);
