/*
 * inputs: the first stage. It gives the records of all inputs in turn, whatever their formats, and
 * keeps track of each one's threads, maps and events in `record->input`.
 */
#pragma once

#include "debuginfo/symbol_options.h"
#include "format/format.h"

/* Borrowed, with all it points to, for the stage's life. */
struct pd_input_options {
	const char *const *paths;
	size_t path_count;
	struct pd_source *source; /* or NULL: the first input, if it was already peeked at */
	bool merges;              /* by time, instead of reading them in turn */
	enum pd_folded_form folded_form;
	struct pd_symbol_options symbols;
	struct pd_output *flush_on_stall; /* or NULL */
};

struct pd_stage *pd_inputs_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag);
/* A directory has no start to peek at, and can only be a recording. */
bool pd_input_is_directory(const char *path);
