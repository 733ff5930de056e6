/*
 * spans: the stage that pairs beginnings with their ends, and gives a sample of the event `span`
 * in place of each pair. Its time is the end's, so the stream stays in order.
 */
#pragma once

#include "debuginfo/symbol_options.h"
#include "model/choice.h"
#include "model/stage.h"

#define PD_SPAN "span"

/* With no `from`, it pairs system calls and probes. */
struct pd_span_options {
	bool is_wanted;
	struct pd_arguments from, to, by;
	const char *arch; /* or NULL */
};

/* NULL if it is not wanted, or after a failure. */
struct pd_stage *pd_spans_new(const struct pd_span_options *options,
			      const struct pd_symbol_options *symbols, struct pd_names *names,
			      struct pd_diag *diag);
/* Allows the short cut of whole_calls.h, if the stages between the two only add paths and comms. */
void pd_spans_look_ahead(struct pd_stage *stage, struct pd_stage *inputs);
