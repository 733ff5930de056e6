/*
 * hits: the builds that a stream names, or those that its samples touched.
 */
#pragma once

#include "store/buildids/list.h"
#include "stream/inputs.h"

enum pd_hits {
	PD_HITS_IGNORED, /* every build */
	PD_HITS_OF_IP,
	PD_HITS_OF_STACK,
};

/* Reads the inputs to their end. A touched file with no id goes into `without_id`. */
bool pd_collect_builds(struct pd_build_list *list, const struct pd_input_options *input,
		       enum pd_hits hits, struct pd_diag *diag);
