#include "debuginfo/symbols/jit_files.h"

#include "base/clock.h"
#include "base/file.h"
#include "model/path.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define WRITTEN_OVER                                                                               \
	"a later process with that pid has overwritten it; pd-record saves a copy for each process"

#define STAMP_ERROR (PD_NANOSECONDS / 50) /* files are stamped by a coarse clock */

enum source {
	VOUCHED,    /* under --symfs */
	KEPT,       /* by pd-record */
	OF_PROCESS, /* where the process, which still runs, sees it */
	LEFT,       /* where we see it */
};

static void forget(struct pd_jit_file *file)
{
	pd_jit_code_release(&file->code);
	free(file->names.items);
	pd_map_release(&file->copies);
	pd_arena_release(&file->arena);
	free(file->path);
	*file = (struct pd_jit_file){ 0 };
}

void pd_jit_files_release(struct pd_jit_files *files)
{
	forget(&files->dump);
	forget(&files->map);
}

static bool is_here(const struct pd_jit_files *files)
{
	return pd_this_host_is_origin(&files->symbols->host, files->origin);
}

static enum pd_timing timing(const struct pd_jit_files *files, struct timespec stamp, uint64_t time)
{
	return pd_this_host_timing(&files->symbols->host, files->origin, stamp, time);
}

static bool is_stranger(const struct pd_jit_files *files, const struct pd_running *running)
{
	const struct pd_origin *origin = files->origin;
	struct timespec start = { running->started / PD_NANOSECONDS,
				  running->started % PD_NANOSECONDS };

	return running->started &&
	       (timing(files, start, files->started ?: files->seen) == PD_AFTER ||
		(origin->is_regular_file && start.tv_sec > origin->written.tv_sec));
}

/* Without a wall clock in the recording, its times seem late by drift and by any sleep since. */
static bool predates_process(const struct pd_jit_files *files, const struct stat *status)
{
	uint64_t now = pd_clock_now(CLOCK_MONOTONIC), time = files->started ?: files->seen;
	uint64_t patience = files->started ? STAMP_ERROR : 2 * PD_NANOSECONDS;

	if (!files->origin->has_wall_clock)
		patience += pd_clock_now(CLOCK_BOOTTIME) - now + (now - PD_MIN(now, time)) / 2000;
	if (files->running.started > pd_nanoseconds_of(status->st_mtim) + patience)
		return true;
	return (files->started || !files->is_older_than_recording) && time > patience &&
	       timing(files, status->st_mtim, time - patience) == PD_BEFORE;
}

/* Anyone can write to /tmp, and a map there can outlive its process and then its pid. */
static const char *fault_of_map(const struct pd_jit_files *files, enum source source,
				const struct stat *status)
{
	const struct pd_origin *origin = files->origin;
	struct pd_running now = pd_running_with_pid(files->pid);

	if (status->st_nlink > 1)
		return "it is a link; copy it into a directory and give that with --symfs";
	if (!pd_is_map_owner_trusted(status, now.started ? &now : &files->running) &&
	    !(origin->is_regular_file && status->st_uid == origin->owner))
		return "it belongs to another user; if you trust it, use --symfs /";
	if (predates_process(files, status))
		return "it was left by an earlier process with that pid, and this one wrote none";
	if (files->was_succeeded ||
	    (is_stranger(files, &now) &&
	     (source == OF_PROCESS || pd_nanoseconds_of(status->st_mtim) >= now.started)))
		return WRITTEN_OVER;
	return NULL;
}

static const char *fault_of_dump(struct pd_jit_files *files, int fd, const struct stat *status)
{
	enum pd_likeness likeness =
		pd_inode_likeness(&files->dump_inode, status, pd_inode_generation(fd));

	if (likeness == PD_DIFFERENT && is_here(files))
		return "its jitdump has been replaced; give the old one with --symfs";
	if (files->was_succeeded && !pd_jitdump_shares_clock(files))
		return WRITTEN_OVER;
	files->dump.is_unproven |= likeness != PD_SAME && !is_here(files) && !files->dump.size_read;
	return NULL;
}

/* Runtimes stamp a jitdump with CLOCK_MONOTONIC, which a recording has only when asked to. */
bool pd_jitdump_shares_clock(const struct pd_jit_files *files)
{
	const uint64_t year = PD_NANOSECONDS * 86400 * 365;

	return !files->dump.code.counts_ticks && files->origin->has_wall_clock &&
	       (int64_t)files->origin->wall_clock_offset > (int64_t)(10 * year);
}

static bool read_at(int fd, char *bytes, size_t size, size_t offset)
{
	for (ssize_t got; size; bytes += got, size -= got, offset += got)
		if ((got = TEMP_FAILURE_RETRY(pread(fd, bytes, size, offset))) <= 0)
			return false;
	return true;
}

/* Whether it starts with what has been read, going by both ends of that. */
static bool continues(const struct pd_jit_file *file, int fd)
{
	size_t size = PD_MIN(file->size_read, (size_t)PD_JIT_SAMPLE_SIZE);
	char bytes[PD_JIT_SAMPLE_SIZE];

	return read_at(fd, bytes, size, 0) && !memcmp(bytes, file->first, size) &&
	       read_at(fd, bytes, size, file->size_read - size) && !memcmp(bytes, file->last, size);
}

struct pd_text pd_jitdump_code(struct pd_jit_files *files, const struct pd_jit_function *function)
{
	struct pd_jit_file *dump = &files->dump;
	char *copy = pd_map_pointer(&dump->copies, function->code);

	if (!copy && function->code) {
		PD_AUTO_CLOSE int fd = pd_open_regular(dump->path, 0, &(struct stat){ 0 });

		if (fd < 0 || !continues(dump, fd))
			return PD_TEXT("");
		copy = pd_arena_alloc(&dump->arena, function->size);
		if (!read_at(fd, copy, function->size, function->code))
			return PD_TEXT("");
		pd_map_set(&dump->copies, function->code, (uintptr_t)copy);
	}
	return copy ? (struct pd_text){ copy, function->size } : PD_TEXT("");
}

/* Read, not mapped: the file may be cut at any time. The pages that are skipped cost nothing. */
static void read_on(struct pd_jit_files *files, struct pd_jit_file *file, int fd, size_t size)
{
	size_t malformed = file->code.first_malformed, from = file->code.consumed;
	size_t sample = PD_MIN(size, (size_t)PD_JIT_SAMPLE_SIZE);
	PD_AUTO_FREE char *bytes = calloc(size, 1);
	struct pd_diag *diag = files->symbols->diag;
	bool is_dump = file == &files->dump;

	if (!bytes || !read_at(fd, bytes + from, size - from, from) ||
	    !read_at(fd, file->first, sample, 0) || !read_at(fd, file->last, sample, size - sample))
		return;
	file->size_read = size;
	if (!is_dump)
		pd_read_perf_map(&file->code, (struct pd_text){ bytes, size });
	else if (!pd_read_jitdump(&file->code, (struct pd_text){ bytes, size }))
		pd_say(diag, PD_WARNING, "%s: not a jitdump file", file->path);
	if (file->code.first_malformed != malformed)
		pd_say(diag, PD_WARNING,
		       is_dump ? "%s: offset 0x%zx: malformed record; some code may have no symbol"
			       : "%s:%zu: expected START SIZE NAME; such lines are skipped",
		       file->path, file->code.first_malformed);
}

/* NULL if there is no such place. Free it. */
static char *path_of(const struct pd_jit_files *files, bool is_dump, enum source source)
{
	const struct pd_finder *finder = files->symbols->finder;
	const char *dump = pd_name_text(files->symbols->names, files->dump_path).bytes;
	bool is_vouched_for = finder->options.symfs;

	if (source == KEPT)
		return files->id.length
			       ? pd_store_path(finder->store, &files->id,
					       is_dump ? PD_MEMBER_JITDUMP : PD_MEMBER_PERF_MAP)
			       : NULL;
	if ((is_dump && !files->dump_path) || (source == OF_PROCESS && !files->running.started))
		return NULL;
	if (source == OF_PROCESS)
		return is_dump ? pd_format("/proc/%" PRId32 "/root%s", files->pid, dump)
			       : pd_format("/proc/%" PRId32 "/root" PD_PERF_MAP_FORMAT, files->pid,
					   files->running.own_pid);
	if (is_vouched_for != (source == VOUCHED))
		return NULL;
	if (is_dump)
		return pd_format("%s%s", finder->symfs, dump);
	/* In a pid namespace it goes by another number, so that map is some other process's. */
	if (source == LEFT &&
	    (!is_here(files) || (files->running.started && files->running.own_pid != files->pid)))
		return NULL;
	return pd_format("%s" PD_PERF_MAP_FORMAT, finder->symfs, files->pid);
}

static void note_unopened(struct pd_jit_files *files, const char *path)
{
	struct pd_image verdict = { .symbols = files->symbols };

	pd_image_judge(&verdict, PD_NOT_FOUND, "%s: %s", path,
		       errno == ELOOP    ? "it is a link"
		       : errno == EINVAL ? "it is not a regular file"
					 : strerror(errno));
	files->refusal = verdict.advice;
}

/* Returns whether there is something to read there. */
static bool try(struct pd_jit_files *files, struct pd_jit_file *file, enum source source)
{
	bool is_dump = file == &files->dump, is_sure = source <= KEPT;
	PD_AUTO_FREE char *path = path_of(files, is_dump, source);
	struct stat status;
	PD_AUTO_CLOSE int fd =
		path ? pd_open_regular(path, is_dump || is_sure ? 0 : O_NOFOLLOW, &status) : -1;

	if (fd < 0) {
		if (path && errno != ENOENT && source != OF_PROCESS)
			note_unopened(files, path);
		return false;
	}
	if (source == KEPT && !files->is_kept) {
		files->is_kept = true;
		pd_store_note_use(files->symbols->finder->store, &files->id);
	}
	const char *fault = is_sure   ? NULL
			    : is_dump ? fault_of_dump(files, fd, &status)
				      : fault_of_map(files, source, &status);

	files->refusal = fault ?: files->refusal;
	if (fault || !status.st_size)
		return false;
	/* A JVM writes its map anew each time. Elsewhere, another start is another process's. */
	if (!continues(file, fd)) {
		if (source != OF_PROCESS &&
		    (source != KEPT || (size_t)status.st_size < file->size_read))
			return false;
		forget(file);
	}
	free(file->path);
	file->path = PD_MOVE(path);
	file->status = status;
	file->is_sure = is_sure;
	if ((size_t)status.st_size > file->size_read)
		read_on(files, file, fd, status.st_size);
	return true;
}

static bool is_unchanged(const struct pd_jit_file *file)
{
	struct stat now;

	return file->path && !stat(file->path, &now) && now.st_ino == file->status.st_ino &&
	       now.st_size == file->status.st_size &&
	       !memcmp(&now.st_mtim, &file->status.st_mtim, sizeof(now.st_mtim));
}

/* What was kept is complete once the input is a file. In a stream, the runtime may be ahead. */
static void catch_up(struct pd_jit_files *files, struct pd_jit_file *file)
{
	if (is_unchanged(file) || try(files, file, VOUCHED) ||
	    (files->origin->is_regular_file && try(files, file, KEPT)) ||
	    try(files, file, OF_PROCESS))
		return;
	try(files, file, KEPT);
	try(files, file, LEFT);
}

void pd_jit_files_refresh(struct pd_jit_files *files, const struct pd_file *jitdump)
{
	/* A runtime may map its jitdump after its first code has run. */
	if (jitdump && jitdump->path != files->dump_path) {
		forget(&files->dump);
		files->dump_path = jitdump->path;
		files->dump_inode = jitdump->inode;
	} else if (files->was_looked_for &&
		   (files->origin->is_regular_file ||
		    pd_clock_now(CLOCK_MONOTONIC_COARSE) == files->looked_at)) {
		return; /* a stream's runtime may still run, so look again once per tick */
	}
	if (!files->was_looked_for && is_here(files)) {
		struct pd_running now = pd_running_with_pid(files->pid);

		if (!is_stranger(files, &now))
			files->running = now;
	}
	files->was_looked_for = true;
	if (files->dump_path || files->id.length)
		catch_up(files, &files->dump);
	catch_up(files, &files->map);
	files->looked_at = pd_clock_now(CLOCK_MONOTONIC_COARSE);
}

bool pd_jit_map_is_later(const struct pd_jit_files *files, uint64_t time)
{
	PD_AUTO_FREE char *left = path_of(files, false, LEFT);

	return left && files->map.path && !files->running.started &&
	       !strcmp(left, files->map.path) && files->started &&
	       timing(files, files->map.status.st_mtim, time) == PD_AFTER;
}

bool pd_jit_map_may_be_successors(const struct pd_jit_files *files, uint64_t start)
{
	return files->map.path && !files->map.is_sure && start > STAMP_ERROR &&
	       timing(files, files->map.status.st_mtim, start - STAMP_ERROR) != PD_BEFORE;
}
