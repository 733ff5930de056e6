/*
 * copier: a thread that copies files into the build-id directory, so that sampling never waits.
 *
 * A file that cannot be copied only warns, and from the caller's thread.
 */
#pragma once

#include "store/store.h"

/* `buildid_dir` is the option, and may be NULL. */
struct pd_copier *pd_copier_new(const char *buildid_dir, struct pd_diag *diag);
/* Waits for the copies that are left. `copier` may be NULL. */
void pd_copier_free(struct pd_copier *copier);

/* Takes `fd` over; a negative one says that the file is out of reach. The key is copied. */
void pd_copier_add_fd(struct pd_copier *copier, const struct pd_store_key *key, int fd);
/* The bytes are borrowed until the copier is freed. */
void pd_copier_add_bytes(struct pd_copier *copier, const struct pd_store_key *key,
			 struct pd_text bytes);
/* Warns of the first failure, if there has been one and that is news. */
void pd_copier_report(struct pd_copier *copier);
