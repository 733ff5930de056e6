/*
 * resolver: the stage that completes each sample with what a command needs and the input lacks:
 * always its comm and path, and its symbols, stack and source line if they are asked for.
 *
 * At the end it reports what was left unresolved and why, and which options came too late. Two
 * resolvers share nothing.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/locator.h"
#include "model/stage.h"

/* `needs` is a set of enum pd_needs. The options are borrowed. NULL after a failure. */
struct pd_stage *pd_resolver_new(const struct pd_symbol_options *options, unsigned needs,
				 struct pd_names *names, struct pd_diag *diag);

/* For a sink that reads code or symbol tables. Fields and formats may not use debuginfo/, and ask
 * this same locator through model/places.h. */
struct pd_locator *pd_resolver_lend_locator(struct pd_stage *stage);
/* The scope for the frames of one mode in the last sample given, from the innermost address. */
struct pd_scope pd_resolver_scope(struct pd_stage *stage, enum pd_mode mode, uint64_t address);

typedef struct pd_record *pd_next_record(struct pd_stage *stage);

/*
 * For a resolver that is the last stage. Returns a function to call in place of its `next`, which
 * may keep samples back and give the sink their sums itself. NULL if that sink cannot use them.
 */
pd_next_record *pd_resolver_short_cut(struct pd_stage *stage, struct pd_sink *sink);
/* Whether that short cut still holds samples that come before the reader's next. */
bool pd_resolver_is_behind(const struct pd_stage *stage);
