/*
 * branch_samples: the stage that replaces each sample with one sample for each of its branches.
 *
 * Such a sample counts 1, is located at the branch's source and has no stack. Totals that were made
 * from branches pass unchanged.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

/* NULL without PD_NEED_BRANCHES. */
struct pd_stage *pd_branch_samples_new(unsigned needs, struct pd_names *names,
				       struct pd_diag *diag);
