#include "store/store.h"

#include "base/file.h"
#include "store/entry_names.h"

#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

static bool is_set(const char *value)
{
	return value && *value;
}

char *pd_store_root(const char *option)
{
	const char *named = is_set(option) ? option : getenv("PERF_BUILDID_DIR");
	const char *home = getenv("HOME");
	struct passwd account, *found = NULL;
	char strings[16384];

	if (is_set(named))
		return pd_format("%s", named);
	if (!is_set(home) && !getpwuid_r(geteuid(), &account, strings, sizeof(strings), &found) &&
	    found)
		home = account.pw_dir;
	return is_set(home) ? pd_format("%s/.debug", home) : NULL;
}

/* The id's link, or NULL. Old recordings pad 8- and 16-byte ids, so each spelling is tried. */
static char *find_link(const char *root, const struct pd_build_id *id)
{
	const uint8_t lengths[] = { id->length, PD_BUILD_ID_MAX, 16, 8 };
	struct stat status;

	for (size_t i = 0; root && i < PD_COUNT(lengths); i++) {
		struct pd_build_id spelling = pd_build_id_of(id->bytes, lengths[i]);

		if (!pd_build_id_equal(&spelling, id) || (i && lengths[i] == id->length))
			continue;
		PD_AUTO_FREE char *name = pd_link_name(&spelling);
		PD_AUTO_FREE char *link = pd_format("%s/%s", root, name);

		if (!stat(link, &status))
			return PD_MOVE(link);
	}
	return NULL;
}

static bool is_regular(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

char *pd_store_path(const char *root, const struct pd_build_id *id, enum pd_member member)
{
	PD_AUTO_FREE char *link = find_link(root, id);

	if (!link)
		return NULL;
	PD_AUTO_FREE char *path = pd_format("%s/%s", link, pd_member_name(member));

	if (is_regular(path))
		return PD_MOVE(path);
	if (!is_regular(link))
		return NULL;
	PD_AUTO_FREE char *old_entry = pd_follow_link(AT_FDCWD, link);

	return pd_member_of_old_entry(pd_text_of(old_entry ?: "")) == member ? PD_MOVE(link) : NULL;
}

bool pd_store_has(const char *root, const struct pd_build_id *id, enum pd_member member)
{
	struct stat status;
	PD_AUTO_FREE char *path = pd_store_path(root, id, member);
	PD_AUTO_CLOSE int fd = path ? pd_open_regular(path, 0, &status) : -1;

	if (pd_member_appraise(fd, member, id).fault)
		return false;
	pd_store_note_use(root, id);
	return true;
}

void pd_store_note_use(const char *root, const struct pd_build_id *id)
{
	PD_AUTO_FREE char *link = find_link(root, id);

	/* The time is kept on the link: the file may be a hard link to the user's own. */
	if (link)
		(void)utimensat(AT_FDCWD, link, NULL, AT_SYMLINK_NOFOLLOW);
}
