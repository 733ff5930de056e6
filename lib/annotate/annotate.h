/*
 * annotate: reads a stream, chooses its functions, lists them and says what was missing.
 */
#pragma once

#include "stream/pump.h"
#include "view/view.h"

struct pd_annotate_options {
	struct pd_profile_options profile; /* its events and weight */
	struct pd_view view;               /* its format, top and percent limit */
	struct pd_arguments symbols, source_folders;
	bool by_regex;
	bool wants_source, wants_instructions; /* with neither, what each function allows */
	bool is_intel_syntax;
	uint32_t context; /* rows around a hot one */
};

bool pd_annotate(const struct pd_annotate_options *options, const struct pd_stream_options *stream,
		 struct pd_output *output, struct pd_names *names, struct pd_diag *diag);
