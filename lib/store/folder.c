#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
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
		(void)mkdir(copy, FOLDER_MODE);
		*slash = '/';
	}
	return !mkdir(path, FOLDER_MODE) || errno == EEXIST;
}

int pd_open_root_folder(const char *path, bool create)
{
	int fd = open(path, FOLDER_FLAGS);

	if (fd < 0 && errno == ENOENT && create && make_folder_and_parents(path))
		return open(path, FOLDER_FLAGS);
	return fd;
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
