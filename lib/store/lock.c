#include "store/lock.h"

#include "store/folder.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

struct pd_store_lock pd_store_lock_take(const char *root, bool create, struct pd_diag *diag)
{
	struct pd_store_lock none = { -1 };

	if (!root) {
		pd_fail(diag, "there is no home for a build-id directory; give --buildid-dir");
		return none;
	}
	int fd = pd_open_root_folder(root, create);

	if (fd >= 0 && !TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)))
		return (struct pd_store_lock){ fd };
	pd_fail_errno(diag, "%s: cannot use it as the build-id directory", root);
	pd_close_at(&fd);
	return none;
}

void pd_store_lock_release(struct pd_store_lock *lock)
{
	/* Closing is not enough: a child forked meanwhile shares the lock. */
	if (lock->root_fd >= 0)
		flock(lock->root_fd, LOCK_UN);
	pd_close_at(&lock->root_fd);
	lock->root_fd = -1;
}
