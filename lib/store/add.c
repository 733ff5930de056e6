/* The part of store.h that copies files in. */
#include "base/file.h"
#include "store/content_id.h"
#include "store/identity.h"
#include "store/staging.h"
#include "store/twins.h"

#include <errno.h>
#include <unistd.h>

enum {
	COPY_SIZE = 256 << 10
};

static bool copy_file(int from, int to, const char *root, const struct pd_store_key *key,
		      struct pd_diag *diag)
{
	PD_AUTO_FREE char *block = pd_resize(NULL, COPY_SIZE, 1);
	off_t offset = 0;
	ssize_t got;

	/* In the kernel, sharing blocks, where that can be done; the loop below takes the rest. */
	while (copy_file_range(from, &offset, to, NULL, INT_MAX, 0) > 0)
		continue;
	for (; (got = TEMP_FAILURE_RETRY(pread(from, block, COPY_SIZE, offset))) > 0; offset += got)
		if (!pd_write_all(to, block, got))
			return pd_fail_errno(diag, "%s: cannot write", root);
	return !got || pd_fail_errno(diag, "%.*s: cannot read", PD_TEXT_ARGS(key->path));
}

/* The copy is what gets checked, since the original may change at any time. */
static bool check_and_commit(const struct pd_staging *staging, int fd,
			     const struct pd_store_key *key, struct pd_diag *diag)
{
	struct pd_appraisal copy = pd_member_appraise(fd, key->member, &key->id);

	if (copy.fault)
		return pd_fail(diag, "%.*s: not stored as %s: it %s", PD_TEXT_ARGS(key->path),
			       pd_build_id_hex(&key->id).text, copy.fault);
	return pd_staging_commit(staging, staging->last, key, copy, diag);
}

bool pd_store_wants(const char *root, const struct pd_store_key *key, struct pd_appraisal offered)
{
	pd_store_note_use(root, &key->id); /* first, so that a prune under way spares the entry */
	return pd_is_richer(offered, pd_store_slot_for(root, key, offered).present);
}

/* If the copy is not the file that was identified, it stays without an id, and is refused. */
static bool stamp_copy(int fd, const char *root, const struct pd_build_id *id, struct pd_diag *diag)
{
	PD_LOCAL(pd_id_stamp) stamp = { 0 };
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);
	struct pd_build_id own = pd_content_id_of_fd(fd);

	if (!pd_build_id_equal(&own, id) ||
	    !pd_id_stamp_make(&stamp, elf, lseek(fd, 0, SEEK_END), id))
		return true;
	return (pd_write_all(fd, stamp.tail.bytes, stamp.tail.length) && !lseek(fd, 0, SEEK_SET) &&
		pd_write_all(fd, stamp.header.bytes, stamp.header.length)) ||
	       pd_fail_errno(diag, "%s: cannot write", root);
}

static bool is_worth_copying(const char *root, const struct pd_store_key *key, int fd)
{
	if (key->member == PD_MEMBER_KALLSYMS) /* slow to read twice */
		return !pd_store_has(root, &key->id, key->member);
	struct pd_build_id own = pd_build_id_of_fd(fd);
	struct pd_appraisal offered = pd_member_appraise(
		fd, key->member, !own.length && pd_is_content_id(&key->id) ? NULL : &key->id);

	return offered.fault || pd_store_wants(root, key, offered);
}

bool pd_store_add_fd(const char *root, const struct pd_store_key *key, int fd, struct pd_diag *diag)
{
	PD_LOCAL(pd_staging) staging = pd_staging_in(root);
	struct stat status;

	if (fstat(fd, &status))
		return pd_fail_errno(diag, "%.*s: cannot read", PD_TEXT_ARGS(key->path));
	if (!is_worth_copying(root, key, fd))
		return true;
	PD_AUTO_CLOSE int copy = pd_staging_create(&staging, key->member,
						   key->is_private ? 0600 : status.st_mode, diag);

	return copy >= 0 && copy_file(fd, copy, root, key, diag) &&
	       (!pd_is_content_id(&key->id) || stamp_copy(copy, root, &key->id, diag)) &&
	       check_and_commit(&staging, copy, key, diag);
}

bool pd_store_add_bytes(const char *root, const struct pd_store_key *key, struct pd_text bytes,
			struct pd_diag *diag)
{
	PD_LOCAL(pd_staging) staging = pd_staging_in(root);
	struct pd_appraisal offered = pd_member_appraise_bytes(bytes, key->member, &key->id);

	if (!offered.fault && !pd_store_wants(root, key, offered))
		return true;
	PD_AUTO_CLOSE int copy =
		pd_staging_create(&staging, key->member, key->is_private ? 0600 : 0644, diag);

	if (copy < 0)
		return false;
	if (!pd_write_sparse(copy, bytes))
		return pd_fail_errno(diag, "%s: cannot write", root);
	return check_and_commit(&staging, copy, key, diag);
}
