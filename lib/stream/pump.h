/*
 * pump: chains the stages, and moves every record from the inputs into a sink.
 *
 * Every command reads through it, which is why every route gives the same answer.
 */
#pragma once

#include "stream/edit.h"
#include "stream/inputs.h"
#include "stream/select.h"
#include "stream/spans/spans.h"

/* With only the inputs' paths set, every record is passed on. */
struct pd_stream_options {
	struct pd_input_options inputs;
	struct pd_select_options select;
	struct pd_edit_options edit;
	struct pd_span_options spans;
	unsigned needs; /* in addition to the sink's */
};

/* Finishes the sink, unless something fails. */
bool pd_pump(const struct pd_stream_options *options, struct pd_sink *sink, struct pd_names *names,
	     struct pd_diag *diag);
