#include "store/staging.h"

#include "base/file.h"
#include "store/entry_names.h"
#include "store/folder.h"
#include "store/twins.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_LINK "link"

enum {
	READ_FLAGS = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
	HOLE_SIZE = 64 << 10,
};

static void remove_batch(int parent_fd, const char *name)
{
	PD_LOCAL(pd_listing) files = pd_listing_open(parent_fd, name);

	for (const char *file; (file = pd_listing_next(&files));)
		unlinkat(files.fd, file, 0);
	unlinkat(parent_fd, name, AT_REMOVEDIR);
}

void pd_staging_remove_orphans(int root_fd)
{
	PD_LOCAL(pd_listing) batches = pd_listing_open(root_fd, PD_STAGING_FOLDER);

	for (const char *name; (name = pd_listing_next(&batches));) {
		PD_AUTO_CLOSE int fd = pd_open_folder(batches.fd, pd_text_of(name), false);

		if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
			remove_batch(batches.fd, name);
	}
}

static char *make_batch(int parent_fd)
{
	for (unsigned number = 0;; number++) {
		PD_AUTO_FREE char *name = pd_format("%u", number);

		if (!mkdirat(parent_fd, name, 0700))
			return PD_MOVE(name);
		if (errno != EEXIST)
			return NULL;
	}
}

static bool start_batch(struct pd_staging *staging, struct pd_diag *diag)
{
	PD_LOCAL(pd_store_lock) lock = pd_store_lock_take(staging->root, true, diag);

	if (lock.root_fd < 0)
		return false;
	pd_staging_remove_orphans(lock.root_fd);
	staging->parent_fd = pd_open_folder(lock.root_fd, PD_TEXT(PD_STAGING_FOLDER), true);
	if (staging->parent_fd >= 0 && (staging->name = make_batch(staging->parent_fd))) {
		staging->fd = pd_open_folder(staging->parent_fd, pd_text_of(staging->name), false);
		if (staging->fd >= 0 && !flock(staging->fd, LOCK_EX))
			return true;
	} else {
		pd_close_at(&staging->parent_fd);
	}
	return pd_fail_errno(diag, "%s: cannot write", staging->root);
}

static char *draft_name(size_t number)
{
	return pd_format("%zu", number);
}

int pd_staging_create(struct pd_staging *staging, enum pd_member member, mode_t mode,
		      struct pd_diag *diag)
{
	if (!staging->name && !start_batch(staging, diag))
		return -1;
	PD_AUTO_FREE char *name = draft_name(++staging->last);
	int fd = openat(staging->fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			member == PD_MEMBER_KALLSYMS ? 0600 : 0600 | (mode & 0044));

	if (fd < 0)
		pd_fail_errno(diag, "%s: cannot write", staging->root);
	return fd;
}

bool pd_write_sparse(int fd, struct pd_text bytes)
{
	for (size_t size; (size = PD_MIN(bytes.length, HOLE_SIZE));
	     bytes = pd_text_after(bytes, size)) {
		bool is_hole = !bytes.bytes[0] && !memcmp(bytes.bytes, bytes.bytes + 1, size - 1);
		off_t end = is_hole ? lseek(fd, (off_t)size, SEEK_CUR) : 0;

		if (is_hole ? end < 0 || ftruncate(fd, end) : !pd_write_all(fd, bytes.bytes, size))
			return false;
	}
	return true;
}

void pd_staging_discard(const struct pd_staging *staging, size_t number)
{
	PD_AUTO_FREE char *name = draft_name(number);

	unlinkat(staging->fd, name, 0);
}

void pd_staging_release(struct pd_staging *staging)
{
	if (!staging->name)
		return;
	remove_batch(staging->parent_fd, staging->name);
	pd_close_at(&staging->fd);
	pd_close_at(&staging->parent_fd);
	free(PD_MOVE(staging->name));
}

static bool point_link(const struct pd_staging *staging, int root_fd, const char *link,
		       const char *entry)
{
	const char *leaf = strrchr(link, '/') + 1;
	PD_AUTO_FREE char *target = pd_format(PD_LINK_TO_ROOT "%s", entry);
	PD_AUTO_CLOSE int folder_fd =
		pd_open_folder(root_fd, (struct pd_text){ link, leaf - 1 - link }, true);

	return folder_fd >= 0 && !symlinkat(target, staging->fd, DRAFT_LINK) &&
	       !renameat(staging->fd, DRAFT_LINK, folder_fd, leaf);
}

/* `old_entry`, if not NULL, is a plain file from an old cache, which moves into the new folder. */
static int make_entry_at(const struct pd_staging *staging, int root_fd, const char *entry,
			 const char *link, const char *old_entry)
{
	/* The link comes first: it is how a prune finds the folders that a killed writer made. */
	if (!old_entry && !point_link(staging, root_fd, link, entry))
		return -1;
	int fd = pd_open_folder(root_fd, pd_text_of(entry), true);

	if (fd < 0 || !old_entry)
		return fd;
	bool moved = !linkat(root_fd, old_entry, fd,
			     pd_member_name(pd_member_of_old_entry(pd_text_of(old_entry))), 0);

	if (!point_link(staging, root_fd, link, entry)) {
		pd_close_at(&fd);
		return -1;
	}
	if (moved)
		unlinkat(root_fd, old_entry, 0);
	return fd;
}

static int make_entry(const struct pd_staging *staging, int root_fd, const struct pd_store_key *key,
		      const char *link, const char *old_entry)
{
	/* perf looks for kernel symbols under this name, and not through the link. */
	PD_AUTO_FREE char *entry = pd_entry_name(
		key->member == PD_MEMBER_KALLSYMS ? PD_TEXT(PD_KERNEL_PATH) : key->path, &key->id);
	PD_AUTO_FREE char *spare = pd_entry_name(PD_TEXT(PD_SPARE_PATH), &key->id);
	int fd = make_entry_at(staging, root_fd, entry, link, old_entry);

	if (fd < 0 && (errno == ENOTDIR || errno == ELOOP))
		return make_entry_at(staging, root_fd, spare, link, old_entry);
	return fd;
}

/* One build has one entry, named after the path under which it first came. */
static int open_entry(const struct pd_staging *staging, int root_fd, const struct pd_store_key *key)
{
	PD_AUTO_FREE char *link = pd_link_name(&key->id);
	PD_AUTO_FREE char *entry = pd_follow_link(root_fd, link);
	int fd = entry ? pd_open_folder(root_fd, pd_text_of(entry), false) : -1;
	struct stat status;

	if (fd >= 0)
		return fd;
	bool is_old = entry && !fstatat(root_fd, entry, &status, AT_SYMLINK_NOFOLLOW) &&
		      S_ISREG(status.st_mode);

	return make_entry(staging, root_fd, key, link, is_old ? entry : NULL);
}

static bool move_into(const struct pd_staging *staging, const char *draft, int root_fd,
		      const struct pd_store_key *key, struct pd_appraisal appraisal)
{
	enum pd_member member = pd_member_fitting(key->member, appraisal);
	PD_AUTO_CLOSE int linked_fd = open_entry(staging, root_fd, key);

	if (linked_fd < 0)
		return false;
	unsigned twin = pd_store_slot_for(staging->root, key, appraisal).twin;
	PD_AUTO_FREE char *name = pd_twin_member_name(member, twin);
	PD_AUTO_FREE char *entry = pd_entry_name(key->path, &key->id);
	PD_AUTO_FREE char *link = pd_twin_link_name(entry, &key->id);
	PD_AUTO_CLOSE int own_fd = twin ? make_entry_at(staging, root_fd, entry, link, NULL) : -1;
	int entry_fd = twin ? own_fd : linked_fd;

	if (entry_fd < 0)
		return false;
	PD_AUTO_CLOSE int present = openat(entry_fd, name, READ_FLAGS);

	return !pd_is_richer(appraisal, pd_member_appraise(present, member, &key->id)) ||
	       !renameat(staging->fd, draft, entry_fd, name);
}

bool pd_staging_commit(const struct pd_staging *staging, size_t number,
		       const struct pd_store_key *key, struct pd_appraisal appraisal,
		       struct pd_diag *diag)
{
	PD_AUTO_FREE char *draft = draft_name(number);
	PD_LOCAL(pd_store_lock) lock = pd_store_lock_take(staging->root, true, diag);

	if (lock.root_fd < 0)
		return false;
	if (!move_into(staging, draft, lock.root_fd, key, appraisal))
		return pd_fail_errno(diag, "%s: cannot add %.*s", staging->root,
				     PD_TEXT_ARGS(key->path));
	pd_store_note_use(staging->root, &key->id);
	return true;
}
