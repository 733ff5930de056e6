#include "record/moved_code.h"

#include "base/file.h"
#include "record/held_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	CHUNK_SIZE = 64 << 10,
	BYTES_PER_PATCH = 100, /* probes and the like change a few */
};

bool pd_may_hold_moved_code(const struct pd_mmap_fields *map)
{
	return map->protection & PROT_EXEC &&
	       (pd_path_is_anonymous(map->path) || map->flags & MAP_HUGETLB ||
		pd_text_starts(map->path, PD_TEXT("/memfd:")) ||
		pd_text_starts(map->path, PD_TEXT("/dev/hugepages/")));
}

/* Where the copy has zeros it holds no code, as when it was rounded up to a whole huge page. */
static enum pd_copy_verdict compare(int memory, const struct pd_mmap_fields *map, int file,
				    uint64_t offset)
{
	PD_AUTO_FREE char *copy = pd_alloc(2, CHUNK_SIZE);
	char *original = copy + CHUNK_SIZE;
	uint64_t same = 0, changed = 0;

	for (uint64_t at = 0; at < map->length && changed <= map->length / BYTES_PER_PATCH;
	     at += CHUNK_SIZE) {
		ssize_t size = PD_MIN(map->length - at, (uint64_t)CHUNK_SIZE);

		if (pread(memory, copy, size, (off_t)(map->start + at)) != size)
			return PD_MAY_BE_COPY;
		memset(original, 0, size);
		if (pread(file, original, size, (off_t)(offset + at)) < 0)
			return PD_IS_NO_COPY;
		for (ssize_t i = 0; i < size; i++) {
			same += copy[i] && copy[i] == original[i];
			changed += copy[i] && copy[i] != original[i];
		}
		if (!same)
			break;
	}
	return same && changed <= same / BYTES_PER_PATCH ? PD_IS_COPY : PD_IS_NO_COPY;
}

enum pd_copy_verdict pd_trace_moved_code(int tid, struct pd_mmap_fields *map,
					 const struct pd_mmap_fields *near)
{
	if (!pd_is_on_disk(near) || pd_may_hold_moved_code(near) ||
	    map->start > near->start + near->length || near->start > map->start + map->length)
		return PD_IS_NO_COPY;
	PD_AUTO_FREE char *path = pd_format("/proc/%d/mem", tid);
	PD_AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	PD_AUTO_CLOSE int file = memory < 0 ? -1 : pd_open_mapped(tid, near);
	uint64_t offset = near->offset + (map->start - near->start), page = getpagesize();
	/* Two segments may share a page of the file, which is then mapped twice. */
	uint64_t shared = map->start > near->start ? offset - page : offset + page;

	if (file < 0)
		return PD_MAY_BE_COPY;
	enum pd_copy_verdict verdict = compare(memory, map, file, offset);

	if (verdict == PD_IS_NO_COPY && !(near->protection & PROT_EXEC))
		verdict = compare(memory, map, file, offset = shared);
	if (verdict == PD_IS_COPY)
		*map = (struct pd_mmap_fields){ .misc = map->misc,
						.start = map->start,
						.length = map->length,
						.offset = offset,
						.path = near->path,
						.inode = near->inode,
						.build_id = near->build_id,
						.protection = map->protection,
						.flags = MAP_PRIVATE };
	return verdict;
}
