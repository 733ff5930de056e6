/*
 * branch_kinds: parses the names that -j takes, which choose the branches that the PMU records.
 */
#pragma once

#include "record/event_specs.h"

/* Adds to `sampling` from a comma-separated list, or "no". Invalid text is a usage error. */
bool pd_parse_branch_kinds(struct pd_text text, struct pd_sampling *sampling, struct pd_diag *diag);
/* For the attr: a list that names no kind, such as "u", means any. */
uint64_t pd_branch_sample_type(uint64_t asked);
