#include "record/mapped.h"

#include "base/cursor.h"
#include "record/reach.h"
#include "store/identity.h"

#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#define VDSO "[vdso]"
#define DELETED " (deleted)"

enum {
	SPARE_DESCRIPTORS = 32, /* for the next slice, the copier and /proc */
};

static void find_own_vdso(struct pd_mapped *mapped)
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

		mapped->vdso = (struct pd_text){ image, map.length };
		mapped->vdso_id = pd_build_id_of_elf(elf);
	}
}

void pd_mapped_begin(struct pd_mapped *mapped)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	mapped->highest_fd = (int)PD_MIN(limit.rlim_cur, (rlim_t)INT_MAX) - SPARE_DESCRIPTORS;
	find_own_vdso(mapped);
}

static void free_file(struct pd_mapped_file *file)
{
	pd_close_at(&file->fd);
	free(file);
}

void pd_mapped_release(struct pd_mapped *mapped)
{
	PD_EACH (file, mapped->files)
		free_file(*file);
	free(mapped->files.items);
	free((void *)mapped->vdso.bytes);
	pd_keyset_release(&mapped->keys);
	pd_keyset_release(&mapped->hits);
	pd_keyset_release(&mapped->bare_paths);
	pd_buf_release(&mapped->key);
}

static bool is_code_on_disk(const struct pd_mmap_fields *map)
{
	return !(map->misc & PERF_RECORD_MISC_MMAP_DATA) && pd_is_on_disk(map);
}

/* A process of the other word size has another vdso than ours. */
static void identify_vdso(const struct pd_mapped *mapped, struct pd_mmap_fields *map)
{
	bool is_wide = map->start > UINT32_MAX;

	if (is_wide == (sizeof(void *) == sizeof(uint64_t)))
		map->build_id = mapped->vdso_id;
	else
		map->path = is_wide ? PD_TEXT("[vdso64]") : PD_TEXT("[vdso32]");
}

/* An inode can be written anew, so without a build-id the time of its last change is in the key. */
static struct pd_text key_of(struct pd_mapped *mapped, int tid, const struct pd_mmap_fields *map)
{
	uint64_t changed =
		is_code_on_disk(map) && !map->build_id.length ? pd_reach_change_time(tid, map) : 0;
	uint64_t numbers[] = { map->misc,  map->protection, map->flags,      map->major,
			       map->minor, map->inode,      map->generation, changed };

	mapped->key.length = 0;
	pd_put(&mapped->key, numbers, sizeof(numbers));
	pd_put(&mapped->key, &map->build_id, sizeof(map->build_id));
	pd_put_text(&mapped->key, map->path);
	return pd_buf_text(&mapped->key);
}

static void take_hold(struct pd_mapped *mapped, struct pd_mapped_file *file, int tid)
{
	struct pd_mmap_fields *map = &file->fields;

	if (!is_code_on_disk(map) || (map->build_id.length && !mapped->copier))
		return;
	PD_AUTO_CLOSE int fd = pd_reach_open(tid, map);

	if (fd >= 0 && !map->build_id.length)
		map->build_id = pd_build_id_of_fd(fd);
	file->needs_copy = mapped->copier && map->build_id.length;
	/* With a build-id, the name that it had can lead to no other file. */
	if (map->build_id.length && pd_text_ends(map->path, PD_TEXT(DELETED)))
		map->path.length -= strlen(DELETED);
	if (file->needs_copy && fd <= mapped->highest_fd) {
		file->fd = fd;
		fd = -1;
	}
}

static struct pd_mapped_file *new_file(const struct pd_mmap_fields *map, struct pd_text key)
{
	struct pd_mapped_file *file = pd_alloc(1, sizeof(*file) + key.length);

	file->key = (struct pd_text){ memcpy(file + 1, key.bytes, key.length), key.length };
	file->fields = *map;
	file->fields.path = pd_text_after(file->key, key.length - map->path.length);
	file->fd = -1;
	return file;
}

struct pd_mapped_file *pd_mapped_get(struct pd_mapped *mapped, int tid,
				     const struct pd_mmap_fields *map)
{
	struct pd_mmap_fields known = *map;
	bool is_vdso = pd_text_is(map->path, VDSO);

	if (is_vdso)
		identify_vdso(mapped, &known);
	struct pd_text key = key_of(mapped, tid, &known);
	struct pd_mapped_file **file =
		PD_SLOT(mapped->files, pd_keyset_add(&mapped->keys, key.bytes, key.length));

	if (!*file) {
		*file = new_file(&known, key);
		(*file)->needs_copy = is_vdso && known.build_id.length && mapped->copier;
		take_hold(mapped, *file, tid);
	}
	(*file)->is_marked = true;
	return *file;
}

static struct pd_mmap_fields fields_of(const struct pd_mapping *mapping)
{
	struct pd_mmap_fields map = pd_file_of(mapping)->fields;

	map.start = mapping->start;
	map.length = mapping->end - mapping->start;
	map.offset = mapping->offset;
	return map;
}

void pd_mapped_describe(struct pd_mapped *mapped, const struct pd_mapping *mapping,
			const struct pd_stamp *stamp, struct pd_buf *records)
{
	struct pd_mmap_fields map = fields_of(mapping);

	if (!map.build_id.length && is_code_on_disk(&map))
		pd_keyset_add(&mapped->bare_paths, map.path.bytes, map.path.length);
	pd_put_mmap2(records, stamp, &map);
}

static void copy(struct pd_mapped *mapped, int tid, const struct pd_mapping *mapping)
{
	struct pd_mapped_file *file = pd_file_of(mapping);
	struct pd_mmap_fields map = fields_of(mapping);
	struct pd_store_key key = { .id = map.build_id, .path = map.path, .member = PD_MEMBER_ELF };

	file->needs_copy = false;
	if (pd_text_is(map.path, VDSO)) {
		key.member = PD_MEMBER_VDSO;
		pd_copier_add_bytes(mapped->copier, &key, mapped->vdso);
	} else {
		pd_copier_add_fd(mapped->copier, &key,
				 file->fd >= 0 ? file->fd : pd_reach_open(tid, &map));
		file->fd = -1;
	}
}

void pd_mapped_hit(struct pd_mapped *mapped, int tid, const struct pd_mapping *mapping)
{
	struct pd_mapped_file *file = pd_file_of(mapping);

	file->is_listed = true;
	if (!file->fields.build_id.length || file->fields.misc & PERF_RECORD_MISC_MMAP_DATA)
		return;
	mapped->key.length = 0;
	pd_put(&mapped->key, &file->fields.build_id, sizeof(file->fields.build_id));
	pd_put_text(&mapped->key, file->fields.path);
	pd_keyset_add(&mapped->hits, mapped->key.bytes, mapped->key.length);
	if (file->needs_copy)
		copy(mapped, tid, mapping);
}

/* Readers give a listed id to every mapping of that path that has none, so some paths stay out. */
void pd_mapped_end_slice(struct pd_mapped *mapped, struct pd_container *container)
{
	PD_EACH (hit, mapped->hits.keys) {
		struct pd_build_id id = PD_LOAD(struct pd_build_id, hit->bytes);
		struct pd_text path = pd_text_after(*hit, sizeof(id));

		if (pd_keyset_find(&mapped->bare_paths, path.bytes, path.length) == PD_NO_KEY)
			pd_container_add_build_id(container, PERF_RECORD_MISC_USER, &id, path);
	}
	pd_keyset_release(&mapped->hits);
	pd_keyset_release(&mapped->bare_paths);
	PD_EACH (file, mapped->files)
		(*file)->is_listed = false;
}

void pd_mapped_sweep(struct pd_mapped *mapped)
{
	pd_keyset_release(&mapped->keys);
	PD_EACH (slot, mapped->files) {
		struct pd_mapped_file *file = *slot;

		if (!file->is_marked) {
			free_file(file);
			continue;
		}
		file->is_marked = false;
		mapped->files
			.items[pd_keyset_add(&mapped->keys, file->key.bytes, file->key.length)] =
			file;
	}
	mapped->files.count = mapped->keys.keys.count;
}
