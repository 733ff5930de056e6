/*
 * without_table: unwinds through code that has no unwind table, where there is enough evidence.
 */
#pragma once

#include "debuginfo/locator.h"
#include "debuginfo/unwind/walk.h"

/* `pc` is the walk's program counter, without pointer authentication bits. */
enum pd_step pd_step_without_table(struct pd_locator *locator, const struct pd_scope *scope,
				   struct pd_walk *walk, uint64_t pc);
