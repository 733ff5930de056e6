/*
 * expression: DWARF's stack machine, as far as call-frame information uses it.
 */
#pragma once

#include "debuginfo/unwind/rule.h"
#include "debuginfo/unwind/snapshot.h"

/*
 * The operations are normalised: a constant is DW_OP_constu, a register DW_OP_bregx, and a jump
 * holds the index of its target. Returns false if they are invalid or need data that was not
 * recorded.
 */
bool pd_evaluate(struct pd_snapshot *task, const struct pd_instruction *operations, size_t count,
		 uint64_t cfa, uint64_t *result);
