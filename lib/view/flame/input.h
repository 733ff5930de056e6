/*
 * input: the stacks of all inputs, which are all streams or all folded text, as the first is.
 */
#pragma once

#include "model/choice.h"
#include "stream/inputs.h"
#include "view/flame/folded.h"

struct pd_flame_choice {
	struct pd_arguments events; /* of a stream, of which the first is drawn; none: all */
	enum pd_folded_form form;
};

/* Fills `stacks`, which must be empty. Of `inputs`, only the paths and symbol options count. */
bool pd_flame_read(struct pd_flame_stacks *stacks, const struct pd_input_options *inputs,
		   const struct pd_flame_choice *choice, struct pd_names *names,
		   struct pd_diag *diag);
