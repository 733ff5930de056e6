/*
 * annotate: all of pd-annotate. It reads a stream, chooses the functions to show, writes their
 * listings and warns of what was missing.
 */
#pragma once

#include "stream/pump.h"
#include "view/view.h"

struct pd_annotate_options {
	struct pd_profile_options profile; /* only its events and weight are used */
	struct pd_view view;               /* only its format, top and percent limit are used */
	struct pd_arguments symbols, source_folders;
	bool by_regex;
	bool wants_source, wants_instructions; /* neither: whatever is available */
	bool is_intel_syntax;
	uint32_t context; /* rows around a hot one */
};

bool pd_annotate(const struct pd_annotate_options *options, const struct pd_stream_options *stream,
		 struct pd_output *output, struct pd_names *names, struct pd_diag *diag);
