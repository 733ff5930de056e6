#include "record/kept_jit.h"

#include "base/clock.h"
#include "base/file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
	LARGEST_SNAPSHOT = 8 << 20, /* more would hold up sampling */
};

#define STAMP_ERROR (PD_NANOSECONDS / 100) /* files are stamped by a coarse clock */
#define LONGEST_LAG PD_NANOSECONDS         /* from an event to our reading of it */

static struct pd_kept_jit *new_kept_jit(struct pd_held_files *files, struct pd_build_id id)
{
	struct pd_kept_jit *jit = PD_NEW(pd_kept_jit);

	*jit = (struct pd_kept_jit){ .files = files,
				     .id = id,
				     .oldest_map = pd_clock_now(CLOCK_REALTIME) - LONGEST_LAG,
				     .tmp_fd = -1,
				     .map.fd = -1,
				     .dump.fd = -1 };
	return jit;
}

static void look_at_process(struct pd_kept_jit *jit)
{
	int pid = pd_jit_id_pid(&jit->id);
	PD_AUTO_FREE char *tmp = pd_format("/proc/%d/root/tmp", pid);
	struct stat theirs, ours = { 0 };

	jit->has_looked = true;
	jit->process = pd_running_with_pid(pid);
	if (!jit->process.started)
		return;
	jit->oldest_map = jit->process.started - STAMP_ERROR;
	stat("/tmp", &ours);
	if (!stat(tmp, &theirs) && !pd_is_same_file(&theirs, &ours))
		jit->tmp_fd = open(tmp, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static void hold_dump(struct pd_kept_jit *jit, int tid, const struct pd_mmap_fields *map)
{
	pd_close_at(&jit->dump.fd);
	jit->dump = (struct pd_kept_jit_file){ .fd = pd_open_mapped(tid, map) };
}

/* A private view of a memfd is mostly a program or library that was loaded from memory. */
static bool is_raw_memfd(int tid, const struct pd_mmap_fields *map)
{
	if (!(map->protection & PROT_EXEC) || map->build_id.length ||
	    !pd_text_starts(map->path, PD_TEXT("/memfd:")))
		return false;
	PD_AUTO_CLOSE int fd = pd_open_mapped(tid, map);
	char magic[SELFMAG] = "";

	return pread(fd, magic, sizeof(magic), 0) >= 0 && memcmp(magic, ELFMAG, SELFMAG) != 0;
}

void pd_kept_jit_note_mapping(struct pd_kept_jit **jit, struct pd_held_files *files, int pid,
			      int tid, struct pd_mmap_fields *map)
{
	bool is_code = pd_is_generated_code(map) || is_raw_memfd(tid, map);

	/* perf too reads the map only for anonymous memory. */
	if (is_code && !pd_path_is_anonymous(map->path)) {
		map->path = PD_TEXT("//anon");
		map->inode = (struct pd_inode){ 0 };
	}
	if (!files->copies || (!is_code && !pd_path_is_jitdump(map->path)))
		return;
	if (!*jit)
		*jit = new_kept_jit(files, pd_jit_id_new(pid));
	if (!(*jit)->has_looked)
		look_at_process(*jit);
	if (is_code)
		map->build_id = (*jit)->id;
	else
		hold_dump(*jit, tid, map);
}

/* The child's samples may need the parent's names, long after the parent has gone. */
struct pd_kept_jit *pd_kept_jit_fork(struct pd_kept_jit *parent, int pid, uint16_t turn,
				     uint64_t born)
{
	struct pd_build_id inherited = pd_jit_id_inherited(&parent->id, turn);
	struct pd_kept_jit *child =
		new_kept_jit(parent->files, pd_jit_id_of_process(&inherited, pid));

	parent->has_forked = true;
	child->oldest_map = born - STAMP_ERROR; /* it may be gone before /proc is asked */
	return child;
}

/* A file that has taken the place of the one held is the newer map. */
static void hold_map(struct pd_kept_jit *jit)
{
	int own_pid = jit->process.own_pid ?: pd_jit_id_pid(&jit->id);
	PD_AUTO_FREE char *ours = pd_format(PD_PERF_MAP_FORMAT, own_pid);
	PD_AUTO_FREE char *theirs = pd_format("/proc/self/fd/%d/%s", jit->tmp_fd, basename(ours));
	struct stat status;
	PD_AUTO_CLOSE int fd =
		pd_open_regular(jit->tmp_fd < 0 ? ours : theirs, O_NOFOLLOW, &status);

	if (fd < 0 || status.st_nlink > 1 || !pd_is_map_owner_trusted(&status, &jit->process) ||
	    pd_nanoseconds_of(status.st_mtim) < jit->oldest_map)
		return;
	pd_close_at(&jit->map.fd);
	jit->map.fd = fd;
	fd = -1;
}

static bool is_written_by_successor(const struct pd_kept_jit *jit, int fd)
{
	struct pd_running now = pd_running_with_pid(pd_jit_id_pid(&jit->id));
	struct stat status;

	return now.started && now.start_tick != jit->process.start_tick && !fstat(fd, &status) &&
	       pd_nanoseconds_of(status.st_mtim) + STAMP_ERROR >= now.started;
}

/* The next process with that pid would write over the file while it waits in the queue. */
static int take_snapshot(int fd, off_t size)
{
	int copy = size <= LARGEST_SNAPSHOT ? memfd_create("pd-jit", MFD_CLOEXEC) : -1;

	if (copy >= 0 && (!size || sendfile(copy, fd, &(off_t){ 0 }, size) == size))
		return copy;
	pd_close_at(&copy);
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

/* Takes `fd` over. */
static void store(const struct pd_kept_jit *jit, enum pd_member member, int fd, mode_t mode)
{
	PD_AUTO_FREE char *path = pd_format(PD_PERF_MAP_FORMAT, pd_jit_id_pid(&jit->id));
	struct pd_store_key key = { .id = jit->id,
				    .path = pd_text_of(path),
				    .member = member,
				    .is_private = !(mode & S_IROTH) };

	pd_copy_queue_add_fd(jit->files->copies, &key, fd);
}

static void copy_file(struct pd_kept_jit *jit, struct pd_kept_jit_file *file, enum pd_member member,
		      enum pd_jit_occasion occasion)
{
	struct stat status;

	if (fstat(file->fd, &status) || status.st_size <= file->copied ||
	    (occasion == PD_JIT_ROUTINE && status.st_size / 2 < file->copied))
		return;
	int snapshot = take_snapshot(file->fd, status.st_size);

	if (is_written_by_successor(jit, file->fd)) {
		pd_close_at(&snapshot);
		return;
	}
	file->copied = status.st_size;
	store(jit, member, snapshot, status.st_mode);
}

void pd_kept_jit_copy(struct pd_kept_jit *jit, enum pd_jit_occasion occasion)
{
	if (jit->is_complete || !jit->files->copies || !(jit->is_hit || jit->has_forked))
		return;
	if (!jit->has_looked)
		look_at_process(jit);
	hold_map(jit);
	copy_file(jit, &jit->map, PD_MEMBER_PERF_MAP, occasion);
	copy_file(jit, &jit->dump, PD_MEMBER_JITDUMP, occasion);
	/* An empty map tells "it wrote none" from "it has not been brought here". */
	if (!jit->has_copied && !jit->map.copied && !jit->dump.copied)
		store(jit, PD_MEMBER_PERF_MAP, take_snapshot(-1, 0), S_IROTH);
	jit->has_copied = true;
	jit->is_complete = occasion == PD_JIT_LAST_CHANCE;
	if (jit->map.fd > jit->files->highest_fd)
		pd_close_at(&jit->map.fd);
}

void pd_kept_jit_free(struct pd_kept_jit *jit)
{
	pd_kept_jit_copy(jit, PD_JIT_LAST_CHANCE);
	pd_close_at(&jit->tmp_fd);
	pd_close_at(&jit->map.fd);
	pd_close_at(&jit->dump.fd);
	free(jit);
}
