/*
 * folder: opens, locks and lists the directories of a build-id directory, following no link inside
 * it.
 */
#pragma once

#include "base/diag.h"
#include "base/text.h"

#include <dirent.h>

/*
 * The lock needed to add, rename or remove files. It is flock(2) on the root itself, which needs no
 * space on a full disk and is released if its holder dies.
 */
struct pd_store_lock {
	int root_fd; /* negative: not held */
};

/* Waits for the lock. Creates the root if `create`. */
struct pd_store_lock pd_store_lock_take(const char *root, bool create, struct pd_diag *diag);
void pd_store_lock_release(struct pd_store_lock *lock);

/* Opens a directory below `parent_fd`, following no link on the way. A failure sets errno. */
int pd_open_folder(int parent_fd, struct pd_text name, bool create);

/* The names in a directory. A directory that cannot be opened has none, and `stream` is NULL. */
struct pd_listing {
	DIR *stream;
	int fd;
};

struct pd_listing pd_listing_open(int parent_fd, const char *name);
/* Borrowed until the next call; never "." or "..". NULL at the end. */
const char *pd_listing_next(struct pd_listing *listing);
void pd_listing_release(struct pd_listing *listing);
