/*
 * expression: the condition of --where, which pd-fields(7) describes.
 *
 * The caller owns the expression, which borrows its text, the names and the diag.
 */
#pragma once

#include "base/diag.h"
#include "model/record.h"

struct pd_expression;

/* A syntax error is a usage error, and is reported with its column. */
bool pd_expression_new(struct pd_expression **made, const char *text, struct pd_names *names,
		       struct pd_diag *diag);
void pd_expression_free(struct pd_expression *expression);
PD_DEFINE_AUTO(pd_expression)
/* A set of enum pd_needs. */
unsigned pd_expression_needs(const struct pd_expression *expression);
bool pd_expression_holds(struct pd_expression *expression, const struct pd_record *record);
/* Whether it is false of every sample that has these name=value fields, whatever else it has. */
bool pd_expression_rules_out(struct pd_expression *expression, struct pd_text fields);
/* Reports which fields the samples lacked. */
void pd_expression_finish(const struct pd_expression *expression);
