#include "debuginfo/dwarf/split_search.h"

#include "debuginfo/dwarf/unit_list.h"
#include "store/store.h"

#include <endian.h>

void pd_split_search_release(struct pd_split_search *search)
{
	PD_EACH (package, search->packages)
		pd_split_file_free(*package);
	free(search->packages.items);
	pd_paths_release(&search->places);
	pd_split_file_cleanup(&search->latest);
}

static struct pd_build_id made_up_id(struct pd_text mark, const void *bytes, size_t size)
{
	struct pd_build_id id = { .length = PD_BUILD_ID_MAX };

	memcpy(id.bytes, mark.bytes, mark.length);
	memcpy(id.bytes + mark.length, bytes, PD_MIN(size, PD_BUILD_ID_MAX - mark.length));
	return id;
}

static struct pd_build_id id_of_package(const struct pd_found *files)
{
	return made_up_id(PD_TEXT("pd-dwp"), files->build_id.bytes, files->build_id.length);
}

static struct pd_build_id id_of_dwo(const struct pd_unit *skeleton)
{
	return made_up_id(PD_TEXT("pd-dwo"), &(uint64_t){ htobe64(skeleton->top.split_id.number) },
			  sizeof(uint64_t));
}

static void add_stored(struct pd_paths *paths, const struct pd_finder *finder,
		       struct pd_build_id id)
{
	char *path = pd_store_path(finder->store, &id, PD_MEMBER_DEBUG);

	if (!path)
		return;
	pd_store_note_use(finder->store, &id);
	PD_PUSH(paths->all, path);
}

static void open_packages(struct pd_split_search *search)
{
	PD_LOCAL(pd_paths) paths = { 0 };

	search->packages_are_open = true;
	search->places = pd_paths_with_targets(&search->files->places);
	PD_EACH (place, search->places.all)
		PD_PUSH(paths.all, pd_format("%s.dwp", *place));
	add_stored(&paths, search->finder, id_of_package(search->files));
	PD_EACH (path, paths.all) {
		struct pd_elf_file *binary = pd_elf_file_open(*path);

		if (binary)
			PD_PUSH(search->packages, pd_split_file_new(binary));
	}
}

static bool open_from(struct pd_split_search *search, const struct pd_split_file *file,
		      struct pd_build_id id, const struct pd_unit *skeleton, struct pd_unit *unit)
{
	search->source = pd_split_file_binary(file);
	search->source_id = id;
	return pd_split_file_unit(file, skeleton, unit);
}

static bool open_from_package(struct pd_split_search *search, const struct pd_unit *skeleton,
			      struct pd_unit *unit)
{
	if (!search->packages_are_open)
		open_packages(search);
	PD_EACH (package, search->packages)
		if (open_from(search, *package, id_of_package(search->files), skeleton, unit))
			return true;
	return false;
}

static bool open_from_dwo(struct pd_split_search *search, const struct pd_paths *paths,
			  const struct pd_unit *skeleton, struct pd_unit *unit)
{
	PD_EACH (path, paths->all) {
		struct pd_elf_file *binary = pd_elf_file_open(*path);

		if (!binary)
			continue;
		pd_split_file_cleanup(&search->latest);
		search->latest = pd_split_file_new(binary);
		if (open_from(search, search->latest, id_of_dwo(skeleton), skeleton, unit))
			return true;
		pd_say(search->finder->diag, PD_DETAIL,
		       "%s: skipped, as it is from a different build", *path);
	}
	return false;
}

bool pd_split_search_unit(struct pd_split_search *search, const struct pd_unit *skeleton,
			  struct pd_unit *unit)
{
	PD_AUTO_FREE char *name =
		pd_format("%s", pd_unit_path(skeleton, skeleton->top.split_name).bytes);

	if (!*name || !search->finder)
		return false;
	if (open_from_package(search, skeleton, unit))
		return true;

	const char *folder =
		name[0] == '/' ? "" : pd_unit_path(skeleton, skeleton->top.folder).bytes;
	PD_AUTO_FREE char *built = pd_format("%s%s%s", folder, *folder ? "/" : "", name);
	PD_LOCAL(pd_paths) paths = { 0 };

	pd_paths_add_linked(&paths, &search->places, search->finder->symfs, built);
	pd_paths_add_linked(&paths, &search->places, search->finder->symfs, name);
	add_stored(&paths, search->finder, id_of_dwo(skeleton));
	if (open_from_dwo(search, &paths, skeleton, unit))
		return true;
	/* clang can leave the inlined calls in the skeleton too. */
	if (!skeleton->top.has_children) {
		pd_say(search->finder->diag, search->has_warned ? PD_DETAIL : PD_WARNING,
		       "%s: inlined calls are left out: this split DWARF is missing or from a "
		       "different build; put it, or PROGRAM.dwp, beside the program",
		       built);
		search->has_warned = true;
	}
	return false;
}

struct pd_elf_file *pd_split_search_changed(struct pd_split_search *search)
{
	struct pd_elf_file *changed = pd_split_file_changed(search->latest);

	PD_EACH (package, search->packages)
		changed = changed ?: pd_split_file_changed(*package);
	/* A .dwo that has been read is let go, so that rebuilding it later costs nothing. */
	if (!changed && search->latest)
		pd_split_file_free(PD_MOVE(search->latest));
	return changed;
}

bool pd_visit_split_files(const struct pd_finder *finder, const struct pd_found *files,
			  pd_split_visitor *visit, void *context)
{
	/* Skeletons need that section, and most programs are thus passed over unread. */
	if (!files->debug || files->debug->header.e_type == ET_REL ||
	    !pd_section_next_named(files->debug->elf, NULL, "debug_addr"))
		return true;

	PD_AUTO(pd_dwarf_file) program = pd_dwarf_file_new(files->debug, PD_DWARF_ON_DEMAND);
	PD_LOCAL(pd_unit_list) units = { .file = program };
	PD_LOCAL(pd_split_search) search = { .finder = finder, .files = files };

	for (struct pd_unit skeleton, unit; pd_unit_list_next(&units, &skeleton);)
		if (pd_split_search_unit(&search, &skeleton, &unit) &&
		    !visit(context, search.source, &search.source_id))
			return false;
	return true;
}
