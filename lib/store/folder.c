#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
	FOLDER_MODE = 0777,
};

static bool make_folder_and_parents(const char *path)
{
	PD_AUTO_FREE char *copy = pd_format("%s", path);

	for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		/* The first to be refused tells why; those below it would only be missing. */
		if (access(copy, F_OK) && mkdir(copy, FOLDER_MODE) && errno != EEXIST)
			return false;
		*slash = '/';
	}
	return !mkdir(path, FOLDER_MODE) || errno == EEXIST;
}

/* The root itself may be reached through links. */
static int open_root(const char *path, bool create)
{
	int fd = open(path, FOLDER_FLAGS);

	if (fd < 0 && errno == ENOENT && create && make_folder_and_parents(path))
		return open(path, FOLDER_FLAGS);
	return fd;
}

struct pd_store_lock pd_store_lock_take(const char *root, bool create, struct pd_diag *diag)
{
	struct pd_store_lock none = { -1 };

	if (!root) {
		pd_fail(diag,
			"there is no home directory to hold the build-id directory; give --buildid-dir");
		return none;
	}
	int fd = open_root(root, create);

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

int pd_open_folder(int parent_fd, struct pd_text name, bool create)
{
	int fd = openat(parent_fd, ".", FOLDER_FLAGS);
	struct pd_text part;

	while (fd >= 0 && pd_text_split(&name, '/', &part)) {
		PD_AUTO_FREE char *child = pd_format("%.*s", PD_TEXT_ARGS(part));
		PD_AUTO_CLOSE int above = fd;

		fd = openat(above, child, FOLDER_FLAGS | O_NOFOLLOW);
		if (fd < 0 && errno == ENOENT && create &&
		    (!mkdirat(above, child, FOLDER_MODE) || errno == EEXIST))
			fd = openat(above, child, FOLDER_FLAGS | O_NOFOLLOW);
	}
	return fd;
}

struct pd_listing pd_listing_open(int parent_fd, const char *name)
{
	int fd = pd_open_folder(parent_fd, pd_text_of(name), false);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);

	if (fd >= 0 && !stream)
		pd_out_of_memory();
	return (struct pd_listing){ stream, fd };
}

const char *pd_listing_next(struct pd_listing *listing)
{
	for (const struct dirent *item; listing->stream && (item = readdir(listing->stream));)
		if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
			return item->d_name;
	return NULL;
}

void pd_listing_release(struct pd_listing *listing)
{
	if (listing->stream)
		closedir(listing->stream);
}
