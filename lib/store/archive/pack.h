/*
 * pack: puts the files that lists or recordings need into an archive or the build-id directory.
 *
 * A file that cannot be found is a loss, and the others are still packed.
 */
#pragma once

#include "stream/inputs.h"

struct pd_pack_options {
	bool symbols_only;
	bool with_data;   /* there must be one input */
	bool allow_empty; /* an empty input is an empty list */
};

/* The caller finishes the output. */
bool pd_pack(const struct pd_input_options *inputs, const struct pd_pack_options *options,
	     struct pd_output *output);
bool pd_pack_into_store(const struct pd_input_options *inputs,
			const struct pd_pack_options *options, const char *root,
			struct pd_diag *diag);
