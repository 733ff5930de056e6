/*
 * select: the stage that passes on the samples that meet every criterion, all other records, and
 * the totals of the samples that it left out.
 *
 * At the end it reports what could not be tested, and which items matched nothing.
 */
#pragma once

#include "model/choice.h"
#include "stream/inputs.h"

enum pd_criterion {
	PD_BY_COMM,
	PD_BY_DSO,
	PD_BY_SYMBOL,
	PD_BY_STACK,
	PD_BY_EVENT,
	PD_BY_PID,
	PD_BY_TID,
	PD_BY_CPU,
	PD_BY_MODE,
	PD_BY_TIME,
	PD_BY_BEING_RESOLVED,
	PD_CRITERIA,
};

struct pd_select_options {
	struct pd_arguments arguments[PD_BY_BEING_RESOLVED];
	struct pd_arguments expressions; /* each is a criterion */
	const char *since, *until;       /* or NULL */
	bool hide_unresolved, invert, by_regex;
};

/* NULL if there are no criteria, or after a failure. */
struct pd_stage *pd_selector_new(const struct pd_select_options *options, struct pd_names *names,
				 struct pd_diag *diag);
/* Call it before any reading. It lets the first stage skip files in which no sample can match. */
void pd_selector_prepare(struct pd_stage *stage, struct pd_stage *first,
			 const struct pd_input_options *inputs, bool may_skip);
