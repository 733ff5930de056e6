#include "debuginfo/files/this_host.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "model/path.h"
#include "store/identity.h"

#include <linux/magic.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	SLEW = 2000, /* NTP steers a clock by at most one part in this many */
	MEASURING_ERROR = 10 * 1000 * 1000,
	STARTING_GAP = 2000 * 1000 * 1000, /* between perf's clock and CLOCK_MONOTONIC, at boot */
};

void pd_this_host_init(struct pd_this_host *host, const struct pd_names *names)
{
	*host = (struct pd_this_host){ .names = names };
	uname(&host->system);
}

bool pd_this_host_is_origin(const struct pd_this_host *host, const struct pd_origin *origin)
{
	return origin->hostname &&
	       pd_text_is(pd_name_text(host->names, origin->hostname), host->system.nodename);
}

bool pd_this_host_runs_kernel(const struct pd_this_host *host, const struct pd_origin *origin)
{
	const struct pd_file *kernel = origin->kernel;

	if (!kernel || !kernel->build_id.length)
		return pd_this_host_is_origin(host, origin) &&
		       pd_text_is(pd_name_text(host->names, origin->os_release),
				  host->system.release);

	struct pd_build_id running = pd_build_id_of_running_kernel();

	return pd_build_id_equal(&running, &kernel->build_id);
}

static int64_t nanoseconds(struct timespec time)
{
	const int64_t limit = INT64_MAX / 2 / PD_NANOSECONDS;

	return PD_MAX(0, PD_MIN(time.tv_sec, limit)) * (int64_t)PD_NANOSECONDS + time.tv_nsec;
}

/*
 * No system call reads the scheduler's clock, which perf events use, and it drifts from all the
 * others. But mapping an event's ring is itself an event, and leaves a record with the time.
 */
static bool measure_clock(int64_t *offset)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = PERF_ATTR_SIZE_VER0,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_SAMPLE_TIME,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.mmap_data = 1,
					.sample_id_all = 1 };
	PD_AUTO_CLOSE int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	size_t page = sysconf(_SC_PAGESIZE);
	char *ring = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	int64_t wall_time = pd_clock_now(CLOCK_REALTIME);

	if (ring == MAP_FAILED)
		return false;

	struct perf_event_header record = PD_LOAD(struct perf_event_header, ring + page);
	bool has_time = record.type == PERF_RECORD_MMAP && record.size <= page;

	if (has_time)
		*offset = wall_time - PD_LOAD(int64_t, ring + page + record.size - sizeof(int64_t));
	munmap(ring, 2 * page);
	return has_time;
}

static bool is_of_earlier_boot(const struct pd_origin *origin)
{
	return origin->is_regular_file &&
	       origin->written.tv_sec <
		       (int64_t)(pd_clock_now(CLOCK_REALTIME) - pd_clock_now(CLOCK_BOOTTIME)) /
			       (int64_t)PD_NANOSECONDS;
}

/*
 * Without a wall clock in the recording, take it to be of this boot. If it is older, or the
 * machine has slept since, `time` comes out too late, so no file is ever called newer than it is.
 */
enum pd_timing pd_this_host_timing(struct pd_this_host *host, const struct pd_origin *origin,
				   struct timespec stamp, uint64_t time)
{
	int64_t wall_time = pd_clock_now(CLOCK_REALTIME), uptime = pd_clock_now(CLOCK_MONOTONIC);
	int64_t doubt = MEASURING_ERROR;
	uint64_t offset = origin->wall_clock_offset;

	if (!time || time > INT64_MAX / 2)
		return PD_UNSURE;
	if (!origin->has_wall_clock) {
		offset = wall_time - uptime;
		doubt = STARTING_GAP + uptime / SLEW;
		if (!host->clock && llabs(nanoseconds(stamp) - (int64_t)(time + offset)) < doubt)
			host->clock = measure_clock(&host->clock_offset) ? PD_CLOCK_MEASURED
									 : PD_CLOCK_FORBIDDEN;
		if (host->clock == PD_CLOCK_MEASURED) {
			offset = host->clock_offset;
			doubt = MEASURING_ERROR +
				llabs(wall_time - (int64_t)(time + offset)) / SLEW;
		}
	}
	if (time + offset > (uint64_t)(wall_time + doubt))
		return PD_UNSURE;

	int64_t lateness = nanoseconds(stamp) - (int64_t)(time + offset);

	if (lateness > 0)
		return lateness <= doubt ? PD_UNSURE : PD_AFTER;
	return !origin->has_wall_clock && is_of_earlier_boot(origin) ? PD_UNSURE : PD_BEFORE;
}

/* On btrfs and overlayfs, stat gives another device than the kernel recorded. */
enum pd_likeness pd_inode_likeness(const struct pd_inode *recorded, const struct stat *status,
				   uint32_t generation)
{
	bool is_same_device = status->st_dev == makedev(recorded->major, recorded->minor);

	if (!recorded->number)
		return PD_UNPROVEN;
	if (recorded->number != status->st_ino)
		return is_same_device ? PD_DIFFERENT : PD_UNPROVEN;
	if (recorded->generation && generation)
		return recorded->generation == generation ? PD_SAME : PD_DIFFERENT;
	return is_same_device ? PD_SAME : PD_UNPROVEN;
}

static bool is_on_overlay(const char *path)
{
	struct statfs file_system;

	return !statfs(path, &file_system) && file_system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool is_for_another_processor(struct pd_text arch, int machine)
{
	static const struct {
		char prefix[8];
		uint16_t narrow, wide;
	} families[] = {
		{ "x86", EM_386, EM_X86_64 },      { "i386", EM_386, EM_X86_64 },
		{ "i686", EM_386, EM_X86_64 },     { "arm", EM_ARM, EM_AARCH64 },
		{ "aarch64", EM_ARM, EM_AARCH64 }, { "ppc", EM_PPC, EM_PPC64 },
		{ "s390", EM_S390, EM_S390 },      { "riscv", EM_RISCV, EM_RISCV },
	};

	for (size_t i = 0; i < PD_COUNT(families); i++)
		if (pd_text_starts(arch, pd_text_of(families[i].prefix)))
			return machine != families[i].narrow && machine != families[i].wide;
	return false;
}

/* perf inject makes such a file after it "was mapped", but before its own output is complete. */
static enum pd_likeness judge_injected(const struct pd_origin *origin, const struct pd_file *file,
				       const struct stat *status)
{
	struct pd_inode inode = file->inode;

	inode.generation = 0; /* which is made up */
	enum pd_likeness likeness = pd_inode_likeness(&inode, status, 0);

	if (inode.number != status->st_ino)
		return likeness;
	return origin->is_regular_file &&
			       nanoseconds(status->st_mtim) > nanoseconds(origin->written)
		       ? PD_UNPROVEN
		       : PD_SAME;
}

enum pd_likeness pd_this_host_judge(struct pd_this_host *host, const struct pd_origin *origin,
				    const struct pd_file *file, uint64_t time,
				    const struct pd_elf_file *binary)
{
	const struct stat *status = &binary->status;
	enum pd_likeness inode = pd_inode_likeness(&file->inode, status, binary->generation);
	bool is_same_number = file->inode.number == status->st_ino;
	/* Generations are random, so an equal one finds a container that has its own host name. */
	bool is_here = pd_this_host_is_origin(host, origin) ||
		       (inode == PD_SAME && file->inode.generation && binary->generation);

	if (is_for_another_processor(pd_name_text(host->names, origin->arch),
				     binary->header.e_machine))
		return PD_DIFFERENT;
	if (is_here && pd_path_is_injected(pd_name_text(host->names, file->path)))
		return judge_injected(origin, file, status);
	if (inode == PD_DIFFERENT && (is_here || !origin->hostname))
		return PD_DIFFERENT;
	if (!is_here)
		return PD_UNPROVEN;
	if (file->first_mapped && file->first_mapped != PD_NO_TIME)
		time = file->first_mapped;

	/* Anyone can set mtime, and a new link or mode moves ctime: only both show a change. */
	enum pd_timing touched = pd_this_host_timing(host, origin, status->st_ctim, time);

	if (touched == PD_AFTER &&
	    ((file->inode.number && !is_same_number) ||
	     pd_this_host_timing(host, origin, status->st_mtim, time) == PD_AFTER))
		return PD_DIFFERENT;
	if (touched == PD_BEFORE &&
	    (inode == PD_SAME || (is_same_number && is_on_overlay(binary->path))))
		return PD_SAME;
	return PD_UNPROVEN;
}

enum pd_likeness pd_this_host_judge_listed_id(struct pd_this_host *host,
					      const struct pd_origin *origin,
					      const struct pd_file *file)
{
	struct pd_text path = pd_name_text(host->names, file->path);
	struct stat status;
	PD_AUTO_CLOSE int fd = pd_open_regular(path.bytes, 0, &status);

	if (fd < 0 || pd_path_is_injected(path) ||
	    pd_this_host_timing(host, origin, status.st_ctim, file->first_mapped) != PD_AFTER)
		return PD_SAME;
	/* perf's link into its cache moves ctime, and on an overlay may move the file too. */
	bool is_moved_in =
		pd_inode_likeness(&file->inode, &status, pd_inode_generation(fd)) == PD_DIFFERENT &&
		!is_on_overlay(path.bytes);
	bool is_rewritten =
		pd_this_host_timing(host, origin, status.st_mtim, file->first_mapped) == PD_AFTER;
	int64_t end = nanoseconds(origin->written);

	if (!is_moved_in && !is_rewritten)
		return PD_SAME;
	if (!origin->is_regular_file || !origin->is_binary)
		return PD_UNPROVEN;
	return nanoseconds(is_rewritten ? status.st_mtim : status.st_ctim) <= end ? PD_DIFFERENT
										  : PD_SAME;
}
