/*
 * without_table: steps past code that no unwind table describes, where there is evidence for it.
 */
#pragma once

#include "debuginfo/locator.h"
#include "debuginfo/unwind/walk.h"

/* `pc` is the walk's, without a signature. */
enum pd_step pd_step_without_table(struct pd_locator *locator, const struct pd_scope *scope,
				   struct pd_walk *walk, uint64_t pc);
