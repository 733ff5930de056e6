#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
	READ_SIZE = 64 << 10,
};

int pd_open_regular(const char *path, int flags, struct stat *status)
{
	/* Look first: merely opening a device can have an effect. */
	if (stat(path, status))
		return -1;
	if (S_ISREG(status->st_mode)) {
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);

		if (fd < 0 || (!fstat(fd, status) && S_ISREG(status->st_mode)))
			return fd;
		close(fd);
	}
	errno = EINVAL;
	return -1;
}

bool pd_read_file(const char *path, struct pd_buf *contents)
{
	struct stat status;
	PD_AUTO_CLOSE int fd = pd_open_regular(path, 0, &status);
	ssize_t got = -1;

	while (fd >= 0 && (got = TEMP_FAILURE_RETRY(
				   read(fd, pd_buf_room(contents, READ_SIZE), READ_SIZE))) > 0)
		contents->length += got;
	return got == 0;
}

int pd_open_scratch(void)
{
	const char *folder = getenv("TMPDIR");
	PD_AUTO_FREE char *path = pd_format("%s/pd-XXXXXX", folder && *folder ? folder : P_tmpdir);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

bool pd_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (written < 0)
			return false;
		done += written;
	}
	return true;
}

void pd_widen_pipe(int fd)
{
	(void)fcntl(fd, F_SETPIPE_SZ, PD_PIPE_SIZE);
}
