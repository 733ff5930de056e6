#include "record/held_files.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "store/content_id.h"
#include "store/identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define VDSO "[vdso]"
#define DELETED " (deleted)"

enum {
	SPARE_DESCRIPTORS = 32, /* for the next slice, the copy queue and /proc */
};

/*
 * The ways to the very file that a thread has mapped, even one that has been deleted or replaced,
 * or that lies in another mount namespace. It is told by its build-id, or else by its inode.
 */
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
	return status->st_ino == map->inode.number &&
	       (route <= BY_ITS_ROOT ||
		status->st_dev == makedev(map->inode.major, map->inode.minor));
}

static bool has_build_id(int fd, const struct pd_mmap_fields *map)
{
	struct pd_build_id id =
		pd_is_content_id(&map->build_id) ? pd_content_id_of_fd(fd) : pd_build_id_of_fd(fd);

	return pd_build_id_equal(&id, &map->build_id);
}

int pd_open_mapped(int tid, const struct pd_mmap_fields *map)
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

/* A number that changes when the file does; 0 if it is out of reach. */
static uint64_t version_of(int tid, const struct pd_mmap_fields *map)
{
	struct place place;
	struct stat status;

	for (enum route route = 0; route < ROUTE_COUNT; route++)
		if (!stat(locate(&place, route, tid, map), &status) &&
		    (map->build_id.length ? route != BY_PROGRAM : has_inode(&status, route, map)))
			return pd_nanoseconds_of(status.st_ctim) + status.st_ino;
	return 0;
}

static void find_own_vdso(struct pd_held_files *files)
{
	PD_LOCAL(pd_buf) maps = { 0 };
	struct pd_mmap_fields map;

	pd_read_value(&maps, "/proc/self/maps");
	for (struct pd_text rest = pd_buf_text(&maps), line; pd_text_split(&rest, '\n', &line);) {
		if (!pd_parse_maps_line(line, &map) || map.start != getauxval(AT_SYSINFO_EHDR))
			continue;
		char *image = pd_alloc(map.length, 1);
		PD_AUTO_ELF Elf *elf = elf_memory(
			memcpy(image, (void *)(uintptr_t)map.start, map.length), map.length);

		files->own_vdso =
			(struct pd_vdso){ { image, map.length }, pd_build_id_of_elf(elf) };
	}
}

void pd_held_files_init(struct pd_held_files *files, struct pd_copy_queue *copies)
{
	struct rlimit limit = { 0 };

	*files = (struct pd_held_files){ .copies = copies };
	getrlimit(RLIMIT_NOFILE, &limit);
	files->highest_fd = (int)PD_MIN(limit.rlim_cur, (rlim_t)INT_MAX) - SPARE_DESCRIPTORS;
	find_own_vdso(files);
}

static void free_file(struct pd_held_file *file)
{
	pd_close_at(&file->fd);
	free(file);
}

void pd_held_files_release(struct pd_held_files *files)
{
	PD_EACH (file, files->all)
		free_file(*file);
	free(files->all.items);
	free((void *)files->own_vdso.image.bytes);
	free((void *)files->other_vdso.image.bytes);
	pd_keyset_release(&files->keys);
	pd_keyset_release(&files->hits);
	pd_keyset_release(&files->bare_paths);
	pd_buf_release(&files->key);
}

static bool is_code_on_disk(const struct pd_mmap_fields *map)
{
	return !(map->misc & PERF_RECORD_MISC_MMAP_DATA) && pd_is_on_disk(map);
}

/* It has no id if the thread has ended, or has gone on to another program. */
static struct pd_vdso read_vdso(int tid, const struct pd_mmap_fields *map)
{
	PD_AUTO_FREE char *path = pd_format("/proc/%d/mem", tid);
	PD_AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	char *image = pd_alloc(map->length, 1);
	struct pd_vdso vdso = { .image = { image, map->length } };

	if (pread(memory, image, map->length, (off_t)map->start) == (ssize_t)map->length &&
	    memmem(image, map->length, "__vdso_", strlen("__vdso_"))) {
		PD_AUTO_ELF Elf *elf = elf_memory(image, map->length);

		vdso.id = pd_build_id_of_elf(elf);
	}
	return vdso;
}

/* Only the first that could be read is kept. Another, such as that of x32, stays without an id. */
static struct pd_build_id id_of_other_vdso(struct pd_held_files *files, int tid,
					   const struct pd_mmap_fields *map)
{
	struct pd_vdso vdso = read_vdso(tid, map), *kept = &files->other_vdso;

	if (vdso.id.length && !kept->id.length)
		return (*kept = vdso).id;
	free((void *)vdso.image.bytes);
	return !vdso.id.length || pd_build_id_equal(&vdso.id, &kept->id) ? kept->id : map->build_id;
}

/* A process of the other word size has another vdso than ours. */
static void identify_vdso(struct pd_held_files *files, int tid, struct pd_mmap_fields *map)
{
	bool is_wide = map->start > UINT32_MAX;

	if (is_wide == (sizeof(void *) == sizeof(uint64_t))) {
		map->build_id = files->own_vdso.id;
		return;
	}
	map->path = is_wide ? PD_TEXT("[vdso64]") : PD_TEXT("[vdso32]");
	if (files->copies)
		map->build_id = id_of_other_vdso(files, tid, map);
}

/* An inode can be written anew, and a build-id may be a twin's too, so neither is key enough. */
static struct pd_text key_of(struct pd_held_files *files, int tid, const struct pd_mmap_fields *map)
{
	uint64_t version = is_code_on_disk(map) ? version_of(tid, map) : 0;
	uint64_t numbers[] = { map->misc, map->protection, map->flags, version };

	files->key.length = 0;
	pd_put(&files->key, numbers, sizeof(numbers));
	pd_put(&files->key, &map->inode, sizeof(map->inode));
	pd_put(&files->key, &map->build_id, sizeof(map->build_id));
	pd_put_text(&files->key, map->path);
	return pd_buf_text(&files->key);
}

/* perf names a file with a content id only from its stamped copy, so with none the inode stays. */
static void identify(struct pd_mmap_fields *map, int fd, bool will_be_copied)
{
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);

	map->build_id = pd_build_id_of_elf(elf);
	if (map->build_id.length)
		map->inode = (struct pd_inode){ .generation = pd_fingerprint_shorten(
							pd_fingerprint_of(elf)) };
	else if (will_be_copied)
		map->build_id = pd_content_id_of_fd(fd);
}

static void take_hold(struct pd_held_files *files, struct pd_held_file *file, int tid)
{
	struct pd_mmap_fields *map = &file->fields;

	if (!is_code_on_disk(map))
		return;
	PD_AUTO_CLOSE int fd = pd_open_mapped(tid, map);

	if (fd >= 0)
		identify(map, fd, files->copies);
	file->needs_copy = files->copies && map->build_id.length;
	/* With a build-id, the name that it had can lead to no other file. */
	if (map->build_id.length && pd_text_ends(map->path, PD_TEXT(DELETED)))
		map->path.length -= strlen(DELETED);
	if (file->needs_copy && fd <= files->highest_fd) {
		file->fd = fd;
		fd = -1;
	}
}

static struct pd_held_file *new_file(const struct pd_mmap_fields *map, struct pd_text key)
{
	struct pd_held_file *file = pd_alloc(1, sizeof(*file) + key.length);

	file->key = (struct pd_text){ memcpy(file + 1, key.bytes, key.length), key.length };
	file->fields = *map;
	file->fields.path = pd_text_after(file->key, key.length - map->path.length);
	file->fd = -1;
	return file;
}

struct pd_held_file *pd_held_files_get(struct pd_held_files *files, int tid,
				       const struct pd_mmap_fields *map)
{
	struct pd_mmap_fields known = *map;
	bool is_vdso = pd_text_is(map->path, VDSO);

	if (is_vdso)
		identify_vdso(files, tid, &known);
	struct pd_text key = key_of(files, tid, &known);
	struct pd_held_file **file =
		PD_SLOT(files->all, pd_keyset_add(&files->keys, key.bytes, key.length));

	if (!*file) {
		*file = new_file(&known, key);
		(*file)->needs_copy = is_vdso && known.build_id.length && files->copies;
		take_hold(files, *file, tid);
	}
	(*file)->is_marked = true;
	return *file;
}

struct pd_mmap_fields pd_held_fields_of(const struct pd_mapping *mapping)
{
	struct pd_mmap_fields map = mapping->held->fields;

	map.start = mapping->start;
	map.length = mapping->end - mapping->start;
	map.offset = mapping->offset;
	return map;
}

void pd_held_files_describe(struct pd_held_files *files, const struct pd_mapping *mapping,
			    const struct pd_stamp *stamp, struct pd_buf *records)
{
	struct pd_mmap_fields map = pd_held_fields_of(mapping);

	if (!map.build_id.length && is_code_on_disk(&map))
		pd_keyset_add(&files->bare_paths, map.path.bytes, map.path.length);
	pd_put_mmap2(records, stamp, &map);
}

static void copy(struct pd_held_files *files, int tid, const struct pd_mapping *mapping)
{
	struct pd_held_file *file = mapping->held;
	struct pd_mmap_fields map = pd_held_fields_of(mapping);
	struct pd_store_key key = { .id = map.build_id, .path = map.path, .member = PD_MEMBER_ELF };

	file->needs_copy = false;
	if (pd_text_starts(map.path, PD_TEXT("[vdso"))) {
		key.member = PD_MEMBER_VDSO;
		pd_copy_queue_add_bytes(files->copies, &key,
					pd_text_is(map.path, VDSO) ? files->own_vdso.image
								   : files->other_vdso.image);
	} else {
		pd_copy_queue_add_fd(files->copies, &key,
				     file->fd >= 0 ? file->fd : pd_open_mapped(tid, &map));
		file->fd = -1;
	}
}

void pd_held_files_hit(struct pd_held_files *files, int tid, const struct pd_mapping *mapping)
{
	struct pd_held_file *file = mapping->held;

	file->is_listed = true;
	if (!file->fields.build_id.length || file->fields.misc & PERF_RECORD_MISC_MMAP_DATA)
		return;
	files->key.length = 0;
	pd_put(&files->key, &file->fields.build_id, sizeof(file->fields.build_id));
	pd_put_text(&files->key, file->fields.path);
	pd_keyset_add(&files->hits, files->key.bytes, files->key.length);
	if (file->needs_copy)
		copy(files, tid, mapping);
}

/* Readers give a listed id to every mapping of that path that has none, so some paths stay out. */
void pd_held_files_end_slice(struct pd_held_files *files, struct pd_container *container)
{
	PD_EACH (hit, files->hits.keys) {
		struct pd_build_id id = PD_LOAD(struct pd_build_id, hit->bytes);
		struct pd_text path = pd_text_after(*hit, sizeof(id));

		if (pd_keyset_find(&files->bare_paths, path.bytes, path.length) == PD_NO_KEY)
			pd_container_add_build_id(container, PERF_RECORD_MISC_USER, &id, path);
	}
	pd_keyset_release(&files->hits);
	pd_keyset_release(&files->bare_paths);
	PD_EACH (file, files->all)
		(*file)->is_listed = false;
}

void pd_held_files_sweep(struct pd_held_files *files)
{
	pd_keyset_release(&files->keys);
	PD_EACH (slot, files->all) {
		struct pd_held_file *file = *slot;

		if (!file->is_marked) {
			free_file(file);
			continue;
		}
		file->is_marked = false;
		files->all.items[pd_keyset_add(&files->keys, file->key.bytes, file->key.length)] =
			file;
	}
	files->all.count = files->keys.keys.count;
}
