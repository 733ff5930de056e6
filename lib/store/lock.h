/*
 * lock: the right to change names in a build-id directory.
 *
 * The lock is flock(2) on the root itself: it needs no room on a full disk and dies with its
 * holder.
 */
#pragma once

#include "base/diag.h"

struct pd_store_lock {
	int root_fd; /* negative: not held */
};

/* Waits for it. Makes the root if `create`. */
struct pd_store_lock pd_store_lock_take(const char *root, bool create, struct pd_diag *diag);
void pd_store_lock_release(struct pd_store_lock *lock);
