#include "model/machine/files.h"

#include "model/path.h"

enum {
	FEWEST_BETWEEN_SWEEPS = 2048,
	MARKS_PER_NEW_FILE = 32,
	/*
	 * Lines of older versions give a path's inode only once, however long it then lies unused.
	 */
	LASTING_PATHS = 2048,
};

struct path_facts {
	struct pd_build_id build_id;
	struct pd_inode inode;
	struct pd_inode inode_of_id; /* if the id came after a mapping, as perf inject writes it */
	bool mapped_since_id;
	bool is_lasting, is_idle;
	struct pd_file *latest;
};

static struct path_facts *facts_of(struct pd_files *files, pd_name path)
{
	struct path_facts *facts = pd_map_pointer(&files->paths, path);

	if (!facts) {
		facts = PD_NEW(path_facts);
		facts->is_lasting = files->paths.count < LASTING_PATHS;
		pd_map_set(&files->paths, path, (uintptr_t)facts);
	}
	facts->is_idle = false;
	return facts;
}

static void note_build_id(struct path_facts *facts, const struct pd_build_id *id)
{
	/* Two ids for one path, with nothing to say which mapping had which. */
	bool is_ambiguous = facts->build_id.length && !facts->mapped_since_id &&
			    !pd_build_id_equal(&facts->build_id, id);

	facts->build_id = is_ambiguous ? PD_BUILD_ID_GONE : *id;
	facts->mapped_since_id = false;
	facts->inode_of_id = (struct pd_inode){ 0 };
	if (facts->latest && !facts->latest->build_id.length) {
		facts->latest->build_id = facts->build_id;
		facts->inode_of_id = facts->latest->inode;
	}
}

static struct pd_build_id id_by_path(const struct path_facts *facts)
{
	const struct pd_inode *then = &facts->inode_of_id, *now = &facts->inode;
	bool is_replaced = then->number && now->number && then->major == now->major &&
			   then->minor == now->minor && pd_inode_differs(then, now);

	return is_replaced ? (struct pd_build_id){ 0 } : facts->build_id;
}

void pd_files_note(struct pd_files *files, struct pd_names *names, const struct pd_record *record)
{
	pd_name path = record->file.path;

	if (record->kind == PD_INODE) {
		facts_of(files, path)->inode = record->file.inode;
		return;
	}
	/* A program may be called vmlinux too. In lines, the kernel's mmap line has its own id. */
	if (record->file.mode == PD_MODE_KERNEL && pd_path_is_kernel(pd_name_text(names, path)))
		path = PD_KERNEL;
	note_build_id(facts_of(files, path), &record->file.build_id);
}

struct pd_inode pd_files_inode_of(const struct pd_files *files, pd_name path)
{
	const struct path_facts *facts = pd_map_pointer(&files->paths, path);

	return facts ? facts->inode : (struct pd_inode){ 0 };
}

static enum pd_file_kind kind_of(struct pd_text path, enum pd_mode mode)
{
	bool is_absolute = pd_text_starts(path, PD_TEXT("/"));
	int32_t pid;

	if (mode == PD_MODE_KERNEL) {
		if (pd_path_is_kernel(path))
			return PD_FILE_KERNEL;
		return is_absolute || pd_text_starts(path, PD_TEXT("[")) ? PD_FILE_MODULE
									 : PD_FILE_KSYMBOL;
	}
	if (mode != PD_MODE_USER || pd_path_is_anonymous(path))
		return PD_FILE_OTHER;
	if (pd_path_is_jit(path, &pid))
		return PD_FILE_JIT;
	if (pd_text_starts(path, PD_TEXT("[vdso")))
		return PD_FILE_VDSO;
	return is_absolute ? PD_FILE_USER : PD_FILE_OTHER;
}

/* Cuts the anchor off "[kernel.kallsyms]_text", or the older "[kernel.kallsyms._text]". */
static void name_kernel(struct pd_names *names, struct pd_file *file, const struct pd_mmap *mmap)
{
	struct pd_text path = pd_name_text(names, mmap->path);
	struct pd_text kernel = pd_name_text(names, PD_KERNEL);

	file->path = PD_KERNEL;
	if (!pd_text_starts(path, PD_TEXT("[kernel.kallsyms")) || path.length <= kernel.length)
		return;
	struct pd_text anchor = pd_text_after(path, kernel.length);

	anchor.length -= pd_text_ends(anchor, PD_TEXT("]"));
	file->anchor = pd_intern(names, anchor);
	file->anchor_address = mmap->offset;
}

static uint32_t identity_of(struct pd_files *files, const struct pd_file *file, uint64_t start)
{
	/* perf gives the vdsos of both word sizes one path, and so one build-id. */
	bool is_narrow = file->kind == PD_FILE_VDSO && start <= UINT32_MAX;
	struct {
		struct pd_inode inode;
		uint64_t anchor_address;
		pd_name path;
		uint32_t kind;
		uint16_t has_id, is_narrow;
		uint8_t id[PD_BUILD_ID_MAX];
	} key = { file->inode, file->anchor_address,    file->path,
		  file->kind,  !!file->build_id.length, is_narrow,
		  { 0 } };

	memcpy(key.id, file->build_id.bytes, sizeof(key.id));
	return pd_keyset_add(&files->identities, &key, sizeof(key));
}

const struct pd_file *pd_files_get(struct pd_files *files, struct pd_names *names,
				   const struct pd_record *record)
{
	const struct pd_mmap *mmap = &record->mmap;
	struct pd_text path = pd_name_text(names, mmap->path);
	struct pd_file file = { .kind = kind_of(path, mmap->mode),
				.path = mmap->path,
				.first_pid = record->pid,
				.first_mapped = record->time };

	if (file.kind == PD_FILE_KERNEL)
		name_kernel(names, &file, mmap);
	else if (pd_text_starts(path, PD_TEXT(PD_GUEST_KERNEL)))
		file.path = pd_intern(names, PD_TEXT(PD_GUEST_KERNEL "]"));
	struct path_facts *facts = facts_of(files, file.path);

	file.build_id = mmap->build_id.length ? mmap->build_id : id_by_path(facts);
	file.inode = facts->inode;
	uint32_t identity = identity_of(files, &file, mmap->start);

	if (identity == files->by_identity.count) {
		file.index = files->unused_indexes.count
				     ? files->unused_indexes.items[--files->unused_indexes.count]
				     : identity;
		PD_PUSH(files->by_identity, PD_NEW(pd_file));
		*files->by_identity.items[identity] = file;
	}
	facts->mapped_since_id = true;
	return facts->latest = files->by_identity.items[identity];
}

bool pd_files_need_sweep(const struct pd_files *files)
{
	return files->by_identity.count >= files->next_sweep + FEWEST_BETWEEN_SWEEPS;
}

void pd_files_mark(struct pd_files *files, const struct pd_file *file)
{
	files->marks++;
	if (file)
		*PD_SLOT(files->is_marked, file->index) = true;
}

static bool is_marked(struct pd_files *files, const struct pd_file *file)
{
	return *PD_SLOT(files->is_marked, file->index);
}

static void sweep_paths(struct pd_files *files, struct pd_names *names)
{
	struct pd_map kept = { 0 };

	for (size_t i = 0; i < files->paths.capacity; i++) {
		struct pd_map_slot slot = files->paths.slots[i];
		struct path_facts *facts = (void *)(uintptr_t)slot.value;

		if (!facts)
			continue;
		if (facts->is_idle && !facts->is_lasting && !facts->build_id.length) {
			free(facts);
			continue;
		}
		if (facts->latest && !is_marked(files, facts->latest))
			facts->latest = NULL;
		facts->is_idle = true;
		pd_name_renew(names, slot.key);
		pd_map_set(&kept, slot.key, slot.value);
	}
	pd_map_release(&files->paths);
	files->paths = kept;
}

void pd_files_sweep(struct pd_files *files, struct pd_names *names)
{
	struct pd_keyset identities = { 0 };

	PD_EACH (file, files->by_identity)
		if (is_marked(files, *file))
			facts_of(files, (*file)->path);
	sweep_paths(files, names);
	for (size_t i = 0; i < files->by_identity.count; i++) {
		struct pd_file *file = files->by_identity.items[i];
		struct pd_text key = files->identities.keys.items[i];

		if (is_marked(files, file)) {
			files->by_identity
				.items[pd_keyset_add(&identities, key.bytes, key.length)] = file;
			files->is_marked.items[file->index] = false;
		} else {
			PD_PUSH(files->unused_indexes, file->index);
			free(file);
		}
	}
	pd_keyset_release(&files->identities);
	files->identities = identities;
	files->by_identity.count = identities.keys.count;
	files->next_sweep =
		files->by_identity.count +
		(files->marks + files->paths.count + names->sweeps_left.count) / MARKS_PER_NEW_FILE;
	files->marks = 0;
}

void pd_files_release(struct pd_files *files)
{
	for (size_t i = 0; i < files->paths.capacity; i++)
		free((void *)(uintptr_t)files->paths.slots[i].value);
	pd_map_release(&files->paths);
	pd_keyset_release(&files->identities);
	PD_EACH (file, files->by_identity)
		free(*file);
	free(files->by_identity.items);
	free(files->is_marked.items);
	free(files->unused_indexes.items);
}
