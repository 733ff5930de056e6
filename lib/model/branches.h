/*
 * branches: the last branches that the CPU took before a sample, newest first.
 *
 * They are stored in the sample's extras, so ask for PD_NEED_EXTRAS. Each is
 * FROM/TO/PREDICTION/CYCLES, then /X in a transaction or /A for its abort. Straight code ran from
 * each one's `to` through the `from` of the one before it in the list.
 */
#pragma once

#include "model/record.h"

#define PD_BRANCHES "branches"
/* An event detail: the branches are a call stack (--call-graph lbr), not a history. */
#define PD_EVENT_OPEN_CALLS "open_calls"
/* An event detail: only some kinds of branch were recorded, so others may lie between them. */
#define PD_EVENT_SOME_BRANCHES "some_branches"

struct pd_branch {
	uint64_t from, to;
	uint64_t cycles; /* since the branch before; 0 if they were not counted */
	char prediction; /* M (mispredicted), P or - */
	bool in_transaction, is_abort;
};

/* The list's `bytes` is NULL if the sample has no branches. */
struct pd_text pd_branches_of(const struct pd_sample *sample);
/* Takes the next branch. False at the end, or at a malformed one, when `bytes` stays non-NULL. */
bool pd_take_branch(struct pd_text *branches, struct pd_branch *branch);
void pd_put_branch(struct pd_buf *out, const struct pd_branch *branch);
bool pd_branches_are_open_calls(const struct pd_record *record, const struct pd_names *names);
/* Whether every taken branch was recorded, so that the code between them is known to have run. */
bool pd_branches_are_history(const struct pd_record *record, const struct pd_names *names);
