#include "record/destination.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD_NAME "%s.old"

enum {
	STAMPS_PER_SECOND = 100
};

/* A file that the shell made for us has its umask's mode, and would show stacks to others. */
static bool open_stream(struct pd_destination *destination)
{
	struct stat status;

	if (!pd_output_open(&destination->output,
			    destination->is_standard_output ? NULL : destination->name, 0600,
			    destination->diag))
		return false;
	if (destination->output->can_seek && !fstat(destination->output->fd, &status))
		fchmod(destination->output->fd, status.st_mode & S_IRWXU);
	return true;
}

static bool names_standard_output(const char *name)
{
	return !strcmp(name, "-") || !strcmp(name, "/dev/stdout");
}

bool pd_destination_choose(struct pd_destination *destination,
			   const struct pd_recorder_options *options, struct pd_diag *diag)
{
	bool rotates = pd_rotates(&options->rotation), is_terminal = isatty(STDOUT_FILENO);
	const char *name = options->output ?: rotates || is_terminal ? "perf.data" : "-";
	struct stat status;

	*destination = (struct pd_destination){ .name = name,
						.is_standard_output = names_standard_output(name),
						.rotation = &options->rotation,
						.diag = diag };
	if (destination->is_standard_output) {
		destination->name = "standard output";
		if (is_terminal)
			return pd_fail_usage(
				diag, "perf.data is binary and is not written to a terminal; use "
				      "-o FILE or a pipe");
	} else if (pd_descriptor_named(name) < 0 &&
		   (stat(name, &status) || S_ISREG(status.st_mode))) {
		destination->path = pd_follow_links(name);
		return true;
	}
	if (rotates)
		return pd_fail_usage(diag, "--switch-output needs -o to name a file, not %s",
				     destination->name);
	return open_stream(destination);
}

/* Where there are no locks, the answer is no. */
static bool is_being_recorded(const char *path)
{
	PD_AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
}

static bool clear_the_way(struct pd_destination *destination)
{
	PD_AUTO_FREE char *old = pd_format(OLD_NAME, destination->path);
	struct stat status;

	if (lstat(destination->path, &status))
		return true;
	if (is_being_recorded(destination->path))
		return pd_fail(
			destination->diag,
			"%s: another recorder is writing it; stop that one, or choose another -o",
			destination->name);
	if (!status.st_size)
		return !unlink(destination->path) ||
		       pd_fail_errno(destination->diag, "%s: cannot replace", destination->name);
	unlink(old); /* ext4 writes a file out at once if it is renamed over another */
	destination->moved_older_file = !rename(destination->path, old);
	return destination->moved_older_file ||
	       pd_fail_errno(destination->diag, "%s: cannot rename the existing file to %s",
			     destination->name, old);
}

bool pd_destination_open(struct pd_destination *destination)
{
	const char *name = destination->name;

	if (!destination->path)
		return true;
	if (!clear_the_way(destination))
		return false;
	int fd = open(destination->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return pd_fail_errno(destination->diag, "%s: cannot write", name);
	flock(fd, LOCK_EX | LOCK_NB);
	destination->output = PD_NEW(pd_output);
	*destination->output = (struct pd_output){
		.name = name, .fd = fd, .can_seek = true, .diag = destination->diag
	};
	return true;
}

/* As perf names them, but in UTC and never twice, so that the names sort as the slices do. */
static char *next_slice_name(struct pd_destination *destination)
{
	uint64_t now = pd_clock_now(CLOCK_REALTIME) / (PD_NANOSECONDS / STAMPS_PER_SECOND);
	uint64_t stamp = destination->last_stamp = PD_MAX(now, destination->last_stamp + 1);
	time_t seconds = (time_t)(stamp / STAMPS_PER_SECOND);
	struct tm date;
	char digits[32];

	strftime(digits, sizeof(digits), "%Y%m%d%H%M%S", gmtime_r(&seconds, &date));
	return pd_format("%s.%s%02d", destination->path, digits, (int)(stamp % STAMPS_PER_SECOND));
}

static void keep_only_the_newest(struct pd_destination *destination, char *newest)
{
	PD_PUSH(destination->slices, newest);
	if (destination->slices.count <= destination->rotation->max_files)
		return;
	char **slices = destination->slices.items;
	PD_AUTO_FREE char *oldest = slices[0];

	memmove(slices, slices + 1, --destination->slices.count * sizeof(*slices));
	if (unlink(oldest) && errno != ENOENT)
		pd_say(destination->diag, PD_WARNING, "%s: cannot remove: %s", oldest,
		       strerror(errno));
}

static bool publish_slice(struct pd_destination *destination)
{
	PD_AUTO_FREE char *name = NULL;

	do {
		free(name);
		name = next_slice_name(destination);
	} while (!access(name, F_OK));
	if (rename(destination->path, name))
		return pd_fail_errno(destination->diag, "%s: cannot rename to %s",
				     destination->name, name);
	destination->slice_count++;
	pd_say(destination->diag, PD_DETAIL, "wrote %s", name);
	if (destination->rotation->max_files)
		keep_only_the_newest(destination, PD_MOVE(name));
	return true;
}

bool pd_destination_close(struct pd_destination *destination)
{
	PD_AUTO(pd_output) output = PD_MOVE(destination->output);

	if (!pd_output_finish(output))
		return false;
	destination->bytes += output->flushed;
	return !pd_rotates(destination->rotation) || publish_slice(destination);
}

void pd_destination_withdraw(struct pd_destination *destination)
{
	if (!destination->path)
		return;
	PD_AUTO_FREE char *old = pd_format(OLD_NAME, destination->path);

	if (destination->output)
		unlink(destination->path);
	if (destination->moved_older_file)
		rename(old, destination->path);
}

void pd_destination_release(struct pd_destination *destination)
{
	if (destination->output)
		pd_output_free(destination->output);
	PD_EACH (slice, destination->slices)
		free(*slice);
	free(destination->slices.items);
	free(destination->path);
}
