/*
 * select: the stage that passes on the samples that meet every criterion, all other records, and
 * the totals of the samples that it left out.
 *
 * At the end it says what could not be tested, and which items matched nothing.
 */
#pragma once

#include "model/choice.h"
#include "model/stage.h"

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
	bool hide_unresolved, invert, by_regex;
};

/* The criteria, ready to test. With none, `*made` is left as it is. */
struct pd_selection;

bool pd_selection_new(struct pd_selection **made, const struct pd_select_options *options,
		      struct pd_names *names, struct pd_diag *diag);
void pd_selection_free(struct pd_selection *selection);
PD_DEFINE_AUTO(pd_selection)
/* A set of enum pd_needs. */
unsigned pd_selection_needs(const struct pd_selection *selection);
/* The stage takes the selection over. */
struct pd_stage *pd_select(struct pd_stage *earlier, struct pd_selection *selection);
