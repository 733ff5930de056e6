/*
 * branches: the last branches that the processor took before a sample, newest first.
 *
 * They travel among the extras, so ask for PD_NEED_EXTRAS. Each is FROM/TO/PREDICTION/CYCLES, then
 * /X in a transaction or /A for its abort. Straight code ran from each one's `to` through the
 * `from` of the one before it in the list.
 */
#pragma once

#include "model/record.h"

#define PD_BRANCHES "branches"
/* An event's detail. Its branches are the calls still open, and no history. */
#define PD_EVENT_OPEN_CALLS "open_calls"
/* Another. Only branches of some kinds were recorded, so more than straight code lies between. */
#define PD_EVENT_SOME_BRANCHES "some_branches"

struct pd_branch {
	uint64_t from, to;
	uint64_t cycles; /* since the branch before; 0 if they were not counted */
	char prediction; /* M (mispredicted), P or - */
	bool in_transaction, is_abort;
};

/* Has no bytes if there are none. */
struct pd_text pd_branches_of(const struct pd_sample *sample);
/* Takes the next off the list. False at its end, or at a malformed one, which leaves it bytes. */
bool pd_take_branch(struct pd_text *branches, struct pd_branch *branch);
void pd_put_branch(struct pd_buf *out, const struct pd_branch *branch);
bool pd_branches_are_open_calls(const struct pd_record *record, const struct pd_names *names);
/* Whether they are all that were taken, and so tell what ran between them. */
bool pd_branches_are_history(const struct pd_record *record, const struct pd_names *names);
