/*
 * hits: the builds that a command's streams and lists mention, or only those that samples hit.
 */
#pragma once

#include "store/buildids/list.h"
#include "stream/inputs.h"

enum pd_hits {
	PD_HITS_IGNORED, /* every build */
	PD_HITS_OF_IP,
	PD_HITS_OF_STACK, /* and of the branches and the data address */
};

/*
 * How to treat an empty input. An empty list looks just like the output of a command that failed.
 */
enum pd_emptiness {
	PD_EMPTY_FAILS,
	PD_EMPTY_NEEDS_ASKING, /* fails, naming --allow-empty */
	PD_EMPTY_IS_A_LIST,
};

/* `hits` selects among a stream's builds; a list is taken whole. Leaves `list` sorted. */
bool pd_read_builds(struct pd_build_list *list, const struct pd_input_options *inputs,
		    enum pd_hits hits, enum pd_emptiness emptiness, struct pd_diag *diag);

/*
 * Reports the files that have no build-id. Those touched at least as much as `least_lost` are
 * losses, unless that is PD_UNTOUCHED. The others are warnings.
 */
void pd_say_builds_without_id(const struct pd_build_list *list, enum pd_touch least_lost,
			      struct pd_diag *diag);
