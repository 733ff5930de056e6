#include "store/twins.h"

#include "base/file.h"
#include "base/keyset.h"
#include "store/entry_names.h"
#include "store/folder.h"

#include <fcntl.h>
#include <zlib.h>

char *pd_twin_member_name(enum pd_member member, unsigned twin)
{
	return twin < 2 ? pd_format("%s", pd_member_name(member))
			: pd_format("%s.%u", pd_member_name(member), twin);
}

char *pd_twin_link_name(const char *entry, const struct pd_build_id *id)
{
	return pd_format(PD_TWINS_FOLDER "/%s/%08lx", pd_build_id_hex(id).text,
			 crc32_z(0, (const Bytef *)entry, strlen(entry)));
}

static char *twin_path(const char *root, const char *entry, enum pd_member member, unsigned twin)
{
	PD_AUTO_FREE char *name = pd_twin_member_name(member, twin);

	return pd_format("%s/%s/%s", root, entry, name);
}

/* Takes over the path, which may be NULL. */
static struct pd_appraisal appraise_at(char *candidate, enum pd_member member,
				       const struct pd_build_id *id)
{
	PD_AUTO_FREE char *path = candidate;
	struct stat status;
	PD_AUTO_CLOSE int fd = path ? pd_open_regular(path, 0, &status) : -1;

	return pd_member_appraise(fd, member, id);
}

struct pd_store_slot pd_store_slot_for(const char *root, const struct pd_store_key *key,
				       struct pd_appraisal offered)
{
	enum pd_member member = pd_member_fitting(key->member, offered);
	PD_AUTO_FREE char *entry = pd_entry_name(key->path, &key->id);
	struct pd_store_slot slot = { .present = appraise_at(pd_store_path(root, &key->id, member),
							     member, &key->id) };

	while (pd_member_may_have_twins(member) &&
	       pd_are_twins(slot.present.fingerprint, offered.fingerprint))
		slot.present =
			appraise_at(twin_path(root, entry, member, ++slot.twin), member, &key->id);
	return slot;
}

struct lister {
	const char *root;
	struct pd_stored_copies copies;
	struct pd_keyset seen; /* devices and inodes */
};

/* Takes over the path, which may be NULL. Whether a file is there. */
static bool list_file(struct lister *lister, char *candidate, bool is_under_own_path)
{
	PD_AUTO_FREE char *path = candidate;
	struct stat status;

	if (!path || stat(path, &status))
		return false;

	const uint64_t key[] = { status.st_dev, status.st_ino };

	if (pd_keyset_add(&lister->seen, key, sizeof(key)) == lister->copies.all.count)
		PD_PUSH(lister->copies.all,
			(struct pd_stored_copy){ PD_MOVE(path), is_under_own_path });
	return true;
}

static void list_entry(struct lister *lister, const char *entry, bool is_own)
{
	for (unsigned twin = 1, found = 1; found; twin++) {
		found = list_file(lister, twin_path(lister->root, entry, PD_MEMBER_ELF, twin),
				  is_own);
		found += list_file(lister, twin_path(lister->root, entry, PD_MEMBER_DEBUG, twin),
				   is_own);
	}
}

static void list_linked_twins(struct lister *lister, const struct pd_build_id *id)
{
	PD_AUTO_CLOSE int root_fd = open(lister->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	PD_AUTO_FREE char *folder = pd_format(PD_TWINS_FOLDER "/%s", pd_build_id_hex(id).text);
	PD_LOCAL(pd_listing) links = pd_listing_open(root_fd, folder);

	for (const char *link; (link = pd_listing_next(&links));) {
		PD_AUTO_FREE char *entry = pd_follow_link(links.fd, link);

		if (entry)
			list_entry(lister, entry, false);
	}
}

static int compare_paths(const void *left, const void *right)
{
	const struct pd_stored_copy *a = left, *b = right;

	return strcmp(a->path, b->path);
}

struct pd_stored_copies pd_store_copies(const char *root, const struct pd_build_id *id,
					struct pd_text path)
{
	PD_AUTO_FREE char *own_entry = pd_entry_name(path, id);
	struct lister lister = { .root = root };

	if (!root)
		return lister.copies;
	list_entry(&lister, own_entry, true);
	list_file(&lister, pd_store_path(root, id, PD_MEMBER_ELF), false);
	list_file(&lister, pd_store_path(root, id, PD_MEMBER_DEBUG), false);
	list_file(&lister, pd_store_path(root, id, PD_MEMBER_VDSO), false);

	size_t settled = lister.copies.all.count;

	list_linked_twins(&lister, id);
	/* The order of a folder must not reach an archive. */
	if (lister.copies.all.count > settled)
		qsort(lister.copies.all.items + settled, lister.copies.all.count - settled,
		      sizeof(*lister.copies.all.items), compare_paths);
	pd_keyset_release(&lister.seen);
	return lister.copies;
}

void pd_stored_copies_release(struct pd_stored_copies *copies)
{
	PD_EACH (copy, copies->all)
		free(copy->path);
	free(copies->all.items);
}
