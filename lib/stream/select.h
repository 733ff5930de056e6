/*
 * select: passes on the samples that meet every criterion, all other records, and the totals of
 * the samples that it left out.
 *
 * The caller owns the filter, which borrows the names and the diag.
 */
#pragma once

#include "format/repack/writer.h"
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

struct pd_filter_options {
	struct pd_arguments arguments[PD_BY_BEING_RESOLVED];
	bool hide_unresolved, invert, by_regex;
};

struct pd_filter;

bool pd_filter_new(struct pd_filter **made, const struct pd_filter_options *options,
		   struct pd_names *names, struct pd_diag *diag);
void pd_filter_free(struct pd_filter *filter);
PD_DEFINE_AUTO(pd_filter)

/* A set of enum pd_needs. */
unsigned pd_filter_needs(const struct pd_filter *filter);
/* Reads to the end, and then says what could not be tested and which items matched nothing. */
bool pd_filter_run(struct pd_filter *filter, struct pd_reader *reader, struct pd_writer *writer);
