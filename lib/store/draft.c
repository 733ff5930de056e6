#include "store/draft.h"

#include "store/layout.h"
#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_LINK "link"

enum {
	READ_FLAGS = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK
};

void pd_remove_orphaned_drafts(int root_fd)
{
	PD_LOCAL(pd_listing) drafts = pd_listing_open(root_fd, PD_DRAFTS_FOLDER);

	for (const char *name; (name = pd_listing_next(&drafts));) {
		PD_AUTO_CLOSE int fd = openat(drafts.fd, name, READ_FLAGS);

		if (fd < 0 ? errno == ELOOP : !flock(fd, LOCK_SH | LOCK_NB))
			unlinkat(drafts.fd, name, 0);
	}
}

bool pd_draft_start(struct pd_draft *draft, const char *root, enum pd_member member, mode_t mode,
		    struct pd_diag *diag)
{
	PD_LOCAL(pd_store_lock) lock = pd_store_lock_take(root, true, diag);

	if (lock.root_fd < 0)
		return false;
	pd_remove_orphaned_drafts(lock.root_fd);
	*draft = (struct pd_draft){ .root = root, .fd = -1 };
	draft->folder_fd = pd_open_folder(lock.root_fd, PD_TEXT(PD_DRAFTS_FOLDER), true);
	mode = member == PD_MEMBER_KALLSYMS ? 0600 : 0600 | (mode & 0044);
	for (unsigned number = 0; draft->folder_fd >= 0; number++) {
		PD_AUTO_FREE char *name = pd_format("%u", number);

		draft->fd =
			openat(draft->folder_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (draft->fd >= 0 && !flock(draft->fd, LOCK_EX)) {
			draft->name = PD_MOVE(name);
			return true;
		}
		if (errno != EEXIST)
			break;
	}
	pd_close_at(&draft->fd);
	pd_close_at(&draft->folder_fd);
	return pd_fail_errno(diag, "%s: cannot write", root);
}

void pd_draft_release(struct pd_draft *draft)
{
	if (!draft->name)
		return;
	if (!draft->is_committed)
		unlinkat(draft->folder_fd, draft->name, 0);
	close(draft->fd);
	close(draft->folder_fd);
	free(PD_MOVE(draft->name));
}

static bool point_link(const struct pd_draft *draft, int root_fd, const char *link,
		       const char *entry)
{
	const char *leaf = strrchr(link, '/') + 1;
	PD_AUTO_FREE char *target = pd_format(PD_LINK_TO_ROOT "%s", entry);
	PD_AUTO_CLOSE int folder_fd =
		pd_open_folder(root_fd, (struct pd_text){ link, leaf - 1 - link }, true);

	unlinkat(draft->folder_fd, DRAFT_LINK, 0);
	return folder_fd >= 0 && !symlinkat(target, draft->folder_fd, DRAFT_LINK) &&
	       !renameat(draft->folder_fd, DRAFT_LINK, folder_fd, leaf);
}

/* `old_entry`, if not NULL, is a plain file from an old cache, which moves into the new folder. */
static int make_entry(const struct pd_draft *draft, int root_fd, const struct pd_store_key *key,
		      const char *link, const char *old_entry)
{
	PD_AUTO_FREE char *entry = pd_entry_name(key->path, &key->id);
	int fd = pd_open_folder(root_fd, pd_text_of(entry), true);

	if (fd < 0 && (errno == ENOTDIR || errno == ELOOP)) {
		free(entry);
		entry = pd_entry_name(PD_TEXT(PD_SPARE_PATH), &key->id);
		fd = pd_open_folder(root_fd, pd_text_of(entry), true);
	}
	if (fd < 0)
		return -1;
	bool moved = old_entry &&
		     !linkat(root_fd, old_entry, fd,
			     pd_member_name(pd_member_of_old_entry(pd_text_of(old_entry))), 0);

	if (!point_link(draft, root_fd, link, entry)) {
		pd_close_at(&fd);
		return -1;
	}
	if (moved)
		unlinkat(root_fd, old_entry, 0);
	return fd;
}

/* One build has one entry, named after the path under which it first came. */
static int open_entry(const struct pd_draft *draft, int root_fd, const struct pd_store_key *key)
{
	PD_AUTO_FREE char *link = pd_link_name(&key->id);
	PD_AUTO_FREE char *entry = pd_follow_link(root_fd, link);
	int fd = entry ? pd_open_folder(root_fd, pd_text_of(entry), false) : -1;
	struct stat status;

	if (fd >= 0)
		return fd;
	bool is_old = entry && !fstatat(root_fd, entry, &status, AT_SYMLINK_NOFOLLOW) &&
		      S_ISREG(status.st_mode);

	return make_entry(draft, root_fd, key, link, is_old ? entry : NULL);
}

bool pd_draft_commit(struct pd_draft *draft, const struct pd_store_key *key,
		     struct pd_appraisal appraisal, struct pd_diag *diag)
{
	enum pd_member member = pd_member_fitting(key->member, appraisal);
	PD_LOCAL(pd_store_lock) lock = pd_store_lock_take(draft->root, true, diag);
	PD_AUTO_CLOSE int entry_fd = lock.root_fd < 0 ? -1 : open_entry(draft, lock.root_fd, key);

	if (entry_fd < 0)
		return pd_fail_errno(diag, "%s: cannot add %.*s", draft->root,
				     PD_TEXT_ARGS(key->path));
	PD_AUTO_CLOSE int present = openat(entry_fd, pd_member_name(member), READ_FLAGS);

	if (pd_is_richer(appraisal, pd_member_appraise(present, member, &key->id))) {
		if (renameat(draft->folder_fd, draft->name, entry_fd, pd_member_name(member)))
			return pd_fail_errno(diag, "%s: cannot add %.*s", draft->root,
					     PD_TEXT_ARGS(key->path));
		draft->is_committed = true;
	}
	pd_store_note_use(draft->root, &key->id);
	return true;
}
