/*
 * draft: files on their way into the build-id directory, which no look-up can see yet.
 *
 * Create one, write it, appraise it, then commit it. One writer's drafts share a private folder,
 * which is locked while the writer lives, so that the next can tell and remove an orphaned one.
 */
#pragma once

#include "store/store.h"

#include <sys/types.h>

/* Set `root`, which is borrowed, and leave the rest zero. */
struct pd_drafts {
	const char *root;
	size_t last; /* the number of the newest draft */
	char *name;  /* of the folder; NULL until there is a draft */
	int parent_fd, fd;
};

/* Removes all that were not committed. */
void pd_drafts_release(struct pd_drafts *drafts);

/*
 * An empty file, which the caller closes; negative on failure. `mode` says who may read it, but
 * a kernel symbol table is for its owner alone.
 */
int pd_draft_create(struct pd_drafts *drafts, enum pd_member member, mode_t mode,
		    struct pd_diag *diag);
/* Appends, leaving holes where there are long runs of zeros. A failure sets errno. */
bool pd_write_sparse(int fd, struct pd_text bytes);
void pd_draft_discard(const struct pd_drafts *drafts, size_t number);
/* Moves it into place, unless a file as rich is there by now. */
bool pd_draft_commit(const struct pd_drafts *drafts, size_t number, const struct pd_store_key *key,
		     struct pd_appraisal appraisal, struct pd_diag *diag);

/* Call it with the store locked. */
void pd_remove_orphaned_drafts(int root_fd);
