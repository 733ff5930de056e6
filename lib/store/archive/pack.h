/*
 * pack: the files that lists or recordings call for, into an archive or the build-id directory.
 *
 * A file that cannot be found is a loss, and the rest still goes in.
 */
#pragma once

#include "stream/inputs.h"

struct pd_pack_options {
	bool symbols_only;
	bool with_data;   /* there must be one input */
	bool allow_empty; /* an input of no bytes is a list of nothing */
};

/* The caller finishes the output. */
bool pd_pack(const struct pd_input_options *inputs, const struct pd_pack_options *options,
	     struct pd_output *output);
bool pd_pack_into_store(const struct pd_input_options *inputs,
			const struct pd_pack_options *options, const char *root,
			struct pd_diag *diag);
