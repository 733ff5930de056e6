#include "store/entry_names.h"

#include <unistd.h>

enum {
	LONGEST_PATH = 1024, /* leaves room in PATH_MAX for the root */
	DEEPEST_PATH = 64,
};

char *pd_link_name(const struct pd_build_id *id)
{
	struct pd_build_id_hex hex = pd_build_id_hex(id);

	return pd_format(PD_LINKS_FOLDER "/%.2s/%s", hex.text, hex.text + 2);
}

bool pd_name_stays_inside(struct pd_text name)
{
	struct pd_text part;

	if (!name.length || memchr(name.bytes, 0, name.length))
		return false;
	while (pd_text_split(&name, '/', &part))
		if (!part.length || pd_text_is(part, ".") || pd_text_is(part, ".."))
			return false;
	return true;
}

bool pd_parse_entry_id(struct pd_text part, struct pd_build_id *id)
{
	return part.length <= 2 * PD_BUILD_ID_MAX && pd_build_id_parse(part, id) &&
	       id->length >= PD_SHORTEST_ID;
}

static bool can_name_entry(struct pd_text path)
{
	struct pd_build_id id;
	struct pd_text part;
	bool follows_id = false;

	if (path.length > LONGEST_PATH || !pd_name_stays_inside(path) || path.bytes[0] == '.')
		return false;
	for (int depth = 0; pd_text_split(&path, '/', &part); depth++) {
		if (depth == DEEPEST_PATH || part.length > NAME_MAX ||
		    (follows_id && pd_member_named(part) != PD_MEMBER_COUNT))
			return false;
		follows_id = pd_parse_entry_id(part, &id);
	}
	return true;
}

char *pd_entry_name(struct pd_text path, const struct pd_build_id *id)
{
	pd_take_prefix(&path, PD_TEXT("/"));
	if (!can_name_entry(path))
		path = PD_TEXT(PD_SPARE_PATH);
	return pd_format("%.*s/%s", PD_TEXT_ARGS(path), pd_build_id_hex(id).text);
}

char *pd_path_of_entry(struct pd_text name)
{
	const char *slash = memrchr(name.bytes, '/', name.length);

	name.length = slash ? slash - name.bytes : 0;
	return pd_format("%s%.*s", pd_text_starts(name, PD_TEXT("[")) ? "" : "/",
			 PD_TEXT_ARGS(name));
}

enum pd_member pd_member_of_old_entry(struct pd_text name)
{
	if (pd_text_starts(name, PD_TEXT(PD_KERNEL_PATH "/")))
		return PD_MEMBER_KALLSYMS;
	return pd_text_starts(name, PD_TEXT("[vdso")) ? PD_MEMBER_VDSO : PD_MEMBER_ELF;
}

char *pd_follow_link(int root_fd, const char *link_name)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(root_fd, link_name, target, sizeof(target));
	struct pd_text name = { target, length > 0 && length < PATH_MAX ? length : 0 };

	if (!pd_take_prefix(&name, PD_TEXT(PD_LINK_TO_ROOT)) || !pd_name_stays_inside(name) ||
	    name.bytes[0] == '.')
		return NULL;
	return pd_format("%.*s", PD_TEXT_ARGS(name));
}
