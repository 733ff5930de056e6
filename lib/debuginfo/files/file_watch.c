#include "debuginfo/files/file_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/*
 * A handler has no context to keep a list in, so the mapping itself is marked: it is shared, and
 * all our other mappings of files are private. Only a shared one cannot be made writable.
 */
struct pd_text pd_map_watched(int fd, uint64_t size)
{
	if (size > SIZE_MAX)
		return (struct pd_text){ 0 };
	char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (bytes == MAP_FAILED) /* as some FUSE file systems demand */
		bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	return bytes == MAP_FAILED ? (struct pd_text){ 0 } : (struct pd_text){ bytes, size };
}

bool pd_absorb_bus_error(void *address)
{
	size_t size = getpagesize();
	void *page = (void *)((uintptr_t)address & -size);
	int saved_errno = errno;
	bool is_absorbed =
		mprotect(page, size, PROT_READ | PROT_WRITE) && errno == EACCES &&
		mmap(page, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page;

	errno = saved_errno;
	return is_absorbed;
}

void pd_pin_mapped_part(struct pd_text mapping, int fd, uint64_t offset, uint64_t size)
{
	uint64_t page = getpagesize(), start = offset & -page;

	if (!size || offset > mapping.length || size > mapping.length - offset)
		return;
	size = ((offset + size + page - 1) & -page) - start;

	void *copy = mmap((void *)(mapping.bytes + start), size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (copy == MAP_FAILED)
		pd_out_of_memory();
	(void)!pread(fd, copy, size, (off_t)start); /* what is missing fails the next check */
}

int pd_spare_descriptor(int fd)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return (rlim_t)fd < limit.rlim_cur / 4 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
}

static bool is_same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

enum pd_file_change pd_check_for_change(int fd, const char *path, struct stat *status)
{
	struct stat now, then = *status;

	if (fd >= 0 && fstat(fd, &now))
		return PD_CHANGED; /* it was deleted on an NFS server */
	/* A file that was removed or renamed over stays as it was. */
	if (fd < 0 && (stat(path, &now) || now.st_ino != then.st_ino))
		return PD_UNCHANGED;
	if (now.st_size != then.st_size || !is_same_time(now.st_mtim, then.st_mtim))
		return PD_CHANGED;
	*status = now;
	return is_same_time(now.st_ctim, then.st_ctim) ? PD_UNCHANGED : PD_MAY_HAVE_CHANGED;
}
