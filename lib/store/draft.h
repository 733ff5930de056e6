/*
 * draft: a file on its way into the build-id directory, which no look-up can see yet.
 *
 * Write to `fd`, appraise it, then commit. Releasing removes what was not committed. A draft is
 * locked while its writer lives, so the next writer can tell and remove one that was orphaned.
 */
#pragma once

#include "store/store.h"

#include <sys/types.h>

struct pd_draft {
	const char *root;
	char *name; /* NULL: there is no draft */
	int folder_fd, fd;
	bool is_committed;
};

/* `mode` says who may read it. A kernel symbol table is for its owner alone, whatever that says. */
bool pd_draft_start(struct pd_draft *draft, const char *root, enum pd_member member, mode_t mode,
		    struct pd_diag *diag);
/* Sets `is_committed`, unless a file as rich is there already. */
bool pd_draft_commit(struct pd_draft *draft, const struct pd_store_key *key,
		     struct pd_appraisal appraisal, struct pd_diag *diag);
void pd_draft_release(struct pd_draft *draft);

/* Call it with the store locked. */
void pd_remove_orphaned_drafts(int root_fd);
