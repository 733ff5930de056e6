#include "store/archive/member_role.h"

#include "store/entry_names.h"
#include "store/twins.h"

#define RECORDING_MARK ".data"
#define PERF_INNER_ARCHIVE "perf.symbols.tar.bz2"

static struct pd_role refused(const char *why)
{
	return (struct pd_role){ .kind = PD_ROLE_REFUSED, .refusal = why };
}

static struct pd_role just(enum pd_role_kind kind)
{
	return (struct pd_role){ .kind = kind };
}

/* Cuts the last part, and the slash before it, off a name. */
static struct pd_text take_last_part(struct pd_text *name)
{
	const char *slash = memrchr(name->bytes, '/', name->length);
	struct pd_text last = pd_text_after(*name, slash ? slash + 1 - name->bytes : 0);

	name->length = slash ? slash - name->bytes : 0;
	return last;
}

static struct pd_text without_decoration(struct pd_text name)
{
	if (pd_text_starts(name, PD_TEXT("./")) && name.length > 2)
		name = pd_text_after(name, 2);
	name.length -= name.length > 1 && pd_text_ends(name, PD_TEXT("/"));
	return name;
}

static bool holds(struct pd_text name, struct pd_text part)
{
	return memmem(name.bytes, name.length, part.bytes, part.length);
}

static bool names_recording(struct pd_text base)
{
	return holds(base, PD_TEXT(RECORDING_MARK)) && base.bytes[0] != '.';
}

char *pd_recording_member_name(const char *path)
{
	const char *base = strcmp(path, "-") ? basename(path) : "perf";

	return names_recording(pd_text_of(base))
		       ? pd_format("%s", base)
		       : pd_format("%s%s" RECORDING_MARK, base[0] == '.' ? "perf" : "", base);
}

static bool names_entry(struct pd_text name, struct pd_build_id *id)
{
	return pd_parse_entry_id(take_last_part(&name), id) && name.length &&
	       !pd_build_id_is_gone(id);
}

static struct pd_role role_of_file(struct pd_text name)
{
	struct pd_role role = { .kind = PD_ROLE_ENTRY_FILE, .entry = name };
	struct pd_text base = take_last_part(&role.entry);

	if (names_entry(role.entry, &role.id)) {
		role.member = pd_member_named(base);
		role.may_be_compressed = holds(role.entry, PD_TEXT(".ko."));
		if (role.member != PD_MEMBER_COUNT)
			return role;
		if (pd_text_is(base, PD_PERF_PROBES))
			return just(PD_ROLE_SCAFFOLDING);
	}
	if (names_entry(name, &role.id)) {
		role.entry = name;
		role.member = pd_member_of_old_entry(name);
		return role;
	}
	if (pd_text_is(name, PERF_INNER_ARCHIVE))
		return just(PD_ROLE_INNER_ARCHIVE);
	return just(names_recording(base) ? PD_ROLE_RECORDING : PD_ROLE_UNKNOWN_FILE);
}

/* tar stores a file as a hard link when perf had it cached, or listed, twice. */
static bool repeats_earlier_file(struct pd_text name, struct pd_text target)
{
	struct pd_role again = role_of_file(name), first = role_of_file(target);

	return pd_name_stays_inside(target) && again.kind == first.kind &&
	       (again.kind == PD_ROLE_ENTRY_FILE
			? again.member == first.member && pd_build_id_equal(&again.id, &first.id)
			: pd_text_equal(name, target));
}

static bool is_link_to_entry(struct pd_text name, struct pd_text target)
{
	return (pd_text_starts(name, PD_TEXT(PD_LINKS_FOLDER "/")) ||
		pd_text_starts(name, PD_TEXT(PD_TWINS_FOLDER "/"))) &&
	       pd_take_prefix(&target, PD_TEXT(PD_LINK_TO_ROOT)) && pd_name_stays_inside(target);
}

struct pd_role pd_role_of(const struct pd_tar_member *member)
{
	struct pd_text name = without_decoration(member->name);

	if (S_ISDIR(member->mode) && pd_text_is(name, "."))
		return just(PD_ROLE_SCAFFOLDING);
	if (!pd_name_stays_inside(name))
		return refused("has a name that may lead outside the directory");
	if (member->is_hard_link)
		return repeats_earlier_file(name, without_decoration(member->target))
			       ? just(PD_ROLE_SCAFFOLDING)
			       : refused("is a hard link");
	if (S_ISLNK(member->mode))
		return is_link_to_entry(name, member->target) ? just(PD_ROLE_SCAFFOLDING)
							      : refused("is a symbolic link");
	if (S_ISDIR(member->mode))
		return just(PD_ROLE_SCAFFOLDING);
	return S_ISREG(member->mode) ? role_of_file(name) : refused("is a device or a pipe");
}
