#include "record/reach.h"

#include "base/file.h"
#include "store/identity.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum route {
	BY_MAPPING, /* needs CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE */
	BY_ITS_ROOT,
	BY_OUR_ROOT, /* for a thread that has ended */
	BY_PROGRAM,
	ROUTE_COUNT,
};

struct place {
	char path[PATH_MAX + 64];
};

static const char *locate(struct place *place, enum route route, int tid,
			  const struct pd_mmap_fields *map)
{
	size_t size = sizeof(place->path);

	if (route == BY_MAPPING)
		snprintf(place->path, size, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
			 map->start, map->start + map->length);
	else if (route == BY_ITS_ROOT)
		snprintf(place->path, size, "/proc/%d/root%.*s", tid, PD_TEXT_ARGS(map->path));
	else if (route == BY_OUR_ROOT)
		snprintf(place->path, size, "%.*s", PD_TEXT_ARGS(map->path));
	else
		snprintf(place->path, size, "/proc/%d/exe", tid);
	return place->path;
}

/* Overlayfs and btrfs show stat another device than the map has, so mostly that is not compared. */
static bool has_inode(const struct stat *status, enum route route, const struct pd_mmap_fields *map)
{
	return status->st_ino == map->inode &&
	       (route <= BY_ITS_ROOT || status->st_dev == makedev(map->major, map->minor));
}

static bool has_build_id(int fd, const struct pd_mmap_fields *map)
{
	struct pd_build_id id = pd_build_id_of_fd(fd);

	return pd_build_id_equal(&id, &map->build_id);
}

int pd_reach_open(int tid, const struct pd_mmap_fields *map)
{
	struct place place;
	struct stat status;

	for (enum route route = 0; route < ROUTE_COUNT; route++) {
		int fd = pd_open_regular(locate(&place, route, tid, map), 0, &status);

		if (fd < 0)
			continue;
		if (map->build_id.length ? has_build_id(fd, map) : has_inode(&status, route, map))
			return fd;
		close(fd);
	}
	return -1;
}

uint64_t pd_reach_change_time(int tid, const struct pd_mmap_fields *map)
{
	struct place place;
	struct stat status;

	for (enum route route = 0; route < ROUTE_COUNT; route++)
		if (!stat(locate(&place, route, tid, map), &status) &&
		    has_inode(&status, route, map))
			return status.st_ctim.tv_sec * PD_NANOSECONDS + status.st_ctim.tv_nsec;
	return 0;
}
