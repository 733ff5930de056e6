/*
 * staging: files on their way into the build-id directory, which no look-up can see yet.
 *
 * Create a draft, write it, appraise it, then commit it. One writer's drafts share a private
 * directory, which is locked while the writer lives, so that later writers can remove abandoned
 * ones.
 */
#pragma once

#include "store/store.h"

#include <sys/types.h>

struct pd_staging {
	const char *root;
	size_t last; /* the number of the newest draft */
	char *name;  /* of the directory; NULL until there is a draft */
	int parent_fd, fd;
};

/* `root` is borrowed, and untouched until the first draft. */
static inline struct pd_staging pd_staging_in(const char *root)
{
	return (struct pd_staging){ .root = root };
}

/* Removes all that were not committed. */
void pd_staging_release(struct pd_staging *staging);

/*
 * An empty file, which the caller closes; negative on failure. `mode` says who may read it, but
 * a kernel symbol table is for its owner alone.
 */
int pd_staging_create(struct pd_staging *staging, enum pd_member member, mode_t mode,
		      struct pd_diag *diag);
/* Appends, leaving holes where there are long runs of zeros. A failure sets errno. */
bool pd_write_sparse(int fd, struct pd_text bytes);
void pd_staging_discard(const struct pd_staging *staging, size_t number);
/* Moves a draft into place, unless an equally rich file is there by now (see member.h). */
bool pd_staging_commit(const struct pd_staging *staging, size_t number,
		       const struct pd_store_key *key, struct pd_appraisal appraisal,
		       struct pd_diag *diag);

/* Call it with the store locked. */
void pd_staging_remove_orphans(int root_fd);
