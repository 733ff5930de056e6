/*
 * resolver: the stage that completes each sample with what a command needs and the input lacks:
 * always its comm and path, and its names, stack and source line if they are asked for.
 *
 * At the end it says what was left unresolved and why, and which options came too late. Two
 * resolvers share nothing.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/symbol_options.h"
#include "model/stage.h"

/* `needs` is a set of enum pd_needs. The options are borrowed. NULL after a failure. */
struct pd_stage *pd_resolver_new(const struct pd_symbol_options *options, unsigned needs,
				 struct pd_names *names, struct pd_diag *diag);
