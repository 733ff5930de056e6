/* The part of store.h that copies files in. */
#include "base/file.h"
#include "store/draft.h"

#include <errno.h>
#include <unistd.h>

enum {
	COPY_SIZE = 256 << 10
};

static bool copy_file(int from, struct pd_draft *draft, const struct pd_store_key *key,
		      struct pd_diag *diag)
{
	PD_AUTO_FREE char *block = pd_resize(NULL, COPY_SIZE, 1);
	off_t offset = 0;
	ssize_t got;

	/* In the kernel, sharing blocks, where that can be done; the loop below takes the rest. */
	while (copy_file_range(from, &offset, draft->fd, NULL, INT_MAX, 0) > 0)
		continue;
	for (; (got = TEMP_FAILURE_RETRY(pread(from, block, COPY_SIZE, offset))) > 0; offset += got)
		if (!pd_write_all(draft->fd, block, got))
			return pd_fail_errno(diag, "%s: cannot write", draft->root);
	return !got || pd_fail_errno(diag, "%.*s: cannot read", PD_TEXT_ARGS(key->path));
}

/* The copy is what gets checked, since the original may change at any time. */
static bool check_and_commit(struct pd_draft *draft, const struct pd_store_key *key,
			     struct pd_diag *diag)
{
	struct pd_appraisal copy = pd_member_appraise(draft->fd, key->member, &key->id);

	if (copy.fault)
		return pd_fail(diag, "%.*s: not stored as %s: it %s", PD_TEXT_ARGS(key->path),
			       pd_build_id_hex(&key->id).text, copy.fault);
	return pd_draft_commit(draft, key, copy, diag);
}

static bool is_worth_copying(const char *root, const struct pd_store_key *key, int fd)
{
	if (key->member == PD_MEMBER_KALLSYMS)
		return !pd_store_has(root, &key->id, key->member);

	struct stat status;
	struct pd_appraisal offered = pd_member_appraise(fd, key->member, &key->id);
	enum pd_member member = pd_member_fitting(key->member, offered);
	PD_AUTO_FREE char *path = pd_store_path(root, &key->id, member);
	PD_AUTO_CLOSE int present = path ? pd_open_regular(path, 0, &status) : -1;

	return offered.fault ||
	       pd_is_richer(offered, pd_member_appraise(present, member, &key->id));
}

bool pd_store_add_fd(const char *root, const struct pd_store_key *key, int fd, struct pd_diag *diag)
{
	PD_LOCAL(pd_draft) draft = { 0 };
	struct stat status;

	if (fstat(fd, &status))
		return pd_fail_errno(diag, "%.*s: cannot read", PD_TEXT_ARGS(key->path));
	pd_store_note_use(root, &key->id); /* first, so that a prune under way spares it */
	return !is_worth_copying(root, key, fd) ||
	       (pd_draft_start(&draft, root, key->member, status.st_mode, diag) &&
		copy_file(fd, &draft, key, diag) && check_and_commit(&draft, key, diag));
}

bool pd_store_add_bytes(const char *root, const struct pd_store_key *key, struct pd_text bytes,
			struct pd_diag *diag)
{
	PD_LOCAL(pd_draft) draft = { 0 };

	if (!pd_draft_start(&draft, root, key->member, 0644, diag))
		return false;
	if (!pd_write_all(draft.fd, bytes.bytes, bytes.length))
		return pd_fail_errno(diag, "%s: cannot write", root);
	return check_and_commit(&draft, key, diag);
}
