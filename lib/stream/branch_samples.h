/*
 * branch_samples: the stage that gives, in place of each sample, one for each of its branches.
 *
 * Such a sample counts 1, lies at the branch's source and has no stack. Totals of branches pass.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

/* NULL without PD_NEED_BRANCHES. */
struct pd_stage *pd_branch_samples_new(unsigned needs, struct pd_names *names,
				       struct pd_diag *diag);
