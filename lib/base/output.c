#include "base/output.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum {
	MAX_LINKS = 40,
	LONG_TEXT = PD_OUTPUT_BLOCK / 8,
	PAGES_PAY_AFTER = 4 << 20,
};

static void name_temporary(struct pd_output *output)
{
	PD_AUTO_FREE char *copy = pd_format("%s", output->destination);
	uint64_t random = getpid();

	(void)!getrandom(&random, sizeof(random), 0);
	output->temporary = pd_format("%s/.pd-%016" PRIx64, dirname(copy), random);
}

/* A file with no name vanishes however the process ends. NFS has no such files. */
static int open_temporary(struct pd_output *output, mode_t mode)
{
	PD_AUTO_FREE char *copy = pd_format("%s", output->destination);
	int fd = open(dirname(copy), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);

	if (fd >= 0 || errno != EOPNOTSUPP)
		return fd;
	name_temporary(output);
	return open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

char *pd_follow_links(const char *name)
{
	char *path = pd_format("%s", name), target[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, sizeof(target))) > 0;
	     i++) {
		PD_AUTO_FREE char *link = path;
		const char *slash = target[0] == '/' ? NULL : strrchr(link, '/');

		path = pd_format("%.*s%.*s", slash ? (int)(slash + 1 - link) : 0, link, (int)length,
				 target);
	}
	return path;
}

int pd_descriptor_named(const char *path)
{
	static const char folders[][16] = { "/dev/fd/", "/proc/self/fd/" };
	uint64_t number;

	if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
		return STDOUT_FILENO;
	for (size_t i = 0; i < PD_COUNT(folders); i++)
		if (!strncmp(path, folders[i], strlen(folders[i])) &&
		    pd_parse_decimal(pd_text_of(path + strlen(folders[i])), &number) &&
		    number <= INT_MAX)
			return (int)number;
	return strcmp(path, "/dev/stderr") ? -1 : STDERR_FILENO;
}

static int open_path(struct pd_output *output, const char *path, mode_t mode)
{
	struct stat old;

	if (stat(path, &old)) {
		output->destination = pd_follow_links(path);
		return open_temporary(output, mode);
	}
	if (!S_ISREG(old.st_mode))
		return open(path, O_WRONLY | O_CLOEXEC);
	/* Replace the file behind a link, and never widen who may read it. */
	output->destination = realpath(path, NULL);
	return output->destination ? open_temporary(output, mode & old.st_mode) : -1;
}

bool pd_output_open(struct pd_output **opened, const char *path, mode_t mode, struct pd_diag *diag)
{
	PD_AUTO(pd_output) output = PD_NEW(pd_output);
	int inherited = pd_descriptor_named(path);
	struct stat status;

	output->diag = diag;
	output->block = PD_OUTPUT_BLOCK;
	output->name = inherited == STDOUT_FILENO ? "standard output" : path;
	output->fd = inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
				    : open_path(output, path, mode);
	if (output->fd < 0 || fstat(output->fd, &status))
		return pd_fail_errno(diag, "%s: cannot write", output->name);
	output->is_terminal = isatty(output->fd);
	output->can_seek = S_ISREG(status.st_mode) && lseek(output->fd, 0, SEEK_CUR) == 0 &&
			   !(fcntl(output->fd, F_GETFL) & O_APPEND);
	output->is_pipe = S_ISFIFO(status.st_mode);
	pd_widen_pipe(output->fd);
	*opened = PD_MOVE(output);
	return true;
}

static bool fail_to_write(struct pd_output *output)
{
	return pd_fail_errno(output->diag, "%s: cannot write", output->name);
}

/* The buffer is empty, though the text may be what it held. */
static bool send_out(struct pd_output *output, struct pd_text text)
{
	bool gives = output->may_give_pages && output->is_pipe && !output->pages.has_failed &&
		     output->flushed >= PAGES_PAY_AFTER && text.length >= LONG_TEXT;

	output->flushed += text.length;
	if (gives)
		text = pd_text_after(text, pd_pipe_pages_give(&output->pages, output->fd, text));
	bool is_sent = pd_write_all(output->fd, text.bytes, text.length) || fail_to_write(output);

	if (gives) {
		pd_buf_release(&output->buf);
		output->buf = pd_pipe_pages_lend(&output->pages);
		output->block = output->buf.capacity ? PD_MIN(output->buf.capacity - LONG_TEXT,
							      (size_t)PD_OUTPUT_BLOCK)
						     : PD_OUTPUT_BLOCK;
	}
	return is_sent;
}

bool pd_output_flush(struct pd_output *output)
{
	struct pd_text text = pd_buf_text(&output->buf);

	output->buf.length = 0;
	return send_out(output, text);
}

bool pd_output_write(struct pd_output *output, struct pd_text text)
{
	if (text.length < LONG_TEXT) {
		pd_put_text(&output->buf, text);
		return pd_output_drain(output);
	}
	return pd_output_flush(output) && send_out(output, text);
}

bool pd_output_patch(struct pd_output *output, uint64_t offset, const void *bytes, size_t size)
{
	return pd_output_flush(output) &&
	       (pwrite(output->fd, bytes, size, (off_t)offset) == (ssize_t)size ||
		fail_to_write(output));
}

static bool link_temporary(struct pd_output *output)
{
	PD_AUTO_FREE char *nameless = pd_format("/proc/self/fd/%d", output->fd);

	name_temporary(output);
	return !linkat(AT_FDCWD, nameless, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW);
}

bool pd_output_finish(struct pd_output *output)
{
	/* After a failure the bytes are incomplete, whatever the last write said. */
	if (!pd_output_flush(output) || output->diag->failed)
		return false;
	if (output->destination && !output->temporary && !link_temporary(output))
		return fail_to_write(output);
	int fd = output->fd;

	output->fd = -1;
	if (close(fd) || (output->destination && rename(output->temporary, output->destination)))
		return fail_to_write(output);
	free(PD_MOVE(output->temporary));
	return true;
}

void pd_output_free(struct pd_output *output)
{
	pd_close_at(&output->fd);
	if (output->temporary)
		unlink(output->temporary);
	pd_buf_release(&output->buf);
	pd_pipe_pages_release(&output->pages);
	free(output->destination);
	free(output->temporary);
	free(output);
}
