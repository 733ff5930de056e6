#include "debuginfo/dwarf/split_search.h"

#include "store/store.h"

#include <dwarf.h>
#include <endian.h>

void pd_split_search_release(struct pd_split_search *search)
{
	PD_EACH (package, search->packages)
		pd_split_file_free(*package);
	free(search->packages.items);
	pd_paths_release(&search->places);
	pd_split_file_cleanup(&search->latest);
}

/* From the offset that the attribute gives, or from the start. */
static struct pd_text rest_of(const struct pd_section *section, Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;

	if (dwarf_attr(die, name, &attribute) &&
	    (dwarf_formudata(&attribute, &offset) || offset >= section->bytes.length))
		return PD_TEXT("");
	return offset ? pd_text_after(section->bytes, offset) : section->bytes;
}

static struct pd_skeleton describe(const struct pd_dwarf_file *program, Dwarf_Die *unit)
{
	unsigned base =
		dwarf_hasattr(unit, DW_AT_addr_base) ? DW_AT_addr_base : DW_AT_GNU_addr_base;
	struct pd_skeleton skeleton = {
		.addresses = rest_of(&program->sections[PD_DEBUG_ADDR], unit, base),
		.ranges = rest_of(&program->sections[PD_DEBUG_RANGES], unit, DW_AT_GNU_ranges_base),
	};

	dwarf_cu_info(unit->cu, NULL, NULL, NULL, NULL, &skeleton.id, NULL, NULL);
	dwarf_lowpc(unit, &skeleton.base_address);
	return skeleton;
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

static struct pd_build_id id_of_dwo(const struct pd_skeleton *skeleton)
{
	return made_up_id(PD_TEXT("pd-dwo"), &(uint64_t){ htobe64(skeleton->id) },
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

static bool read_from(struct pd_split_search *search, const struct pd_split_file *file,
		      struct pd_build_id id, const struct pd_skeleton *skeleton,
		      struct pd_split_calls *calls)
{
	search->source = pd_split_file_binary(file);
	search->source_id = id;
	return pd_read_split_calls(file, skeleton, calls);
}

static bool read_package(struct pd_split_search *search, const struct pd_skeleton *skeleton,
			 struct pd_split_calls *calls)
{
	if (!search->packages_are_open)
		open_packages(search);
	PD_EACH (package, search->packages)
		if (read_from(search, *package, id_of_package(search->files), skeleton, calls))
			return true;
	return false;
}

static bool read_dwo(struct pd_split_search *search, const struct pd_paths *paths,
		     const struct pd_skeleton *skeleton, struct pd_split_calls *calls)
{
	PD_EACH (path, paths->all) {
		struct pd_elf_file *binary = pd_elf_file_open(*path);

		if (!binary)
			continue;
		pd_split_file_cleanup(&search->latest);
		search->latest = pd_split_file_new(binary);
		if (read_from(search, search->latest, id_of_dwo(skeleton), skeleton, calls))
			return true;
		pd_say(search->finder->diag, PD_DETAIL,
		       "%s: skipped, as it is from a different build", *path);
	}
	return false;
}

bool pd_split_search_calls(struct pd_split_search *search, Dwarf_Die *unit,
			   struct pd_split_calls *calls)
{
	const char *name =
		pd_die_string(unit, DW_AT_dwo_name) ?: pd_die_string(unit, DW_AT_GNU_dwo_name);

	if (!name || !search->finder)
		return false;

	const char *folder = name[0] == '/' ? NULL : pd_die_string(unit, DW_AT_comp_dir);
	struct pd_skeleton skeleton = describe(search->program, unit);

	if (read_package(search, &skeleton, calls))
		return true;

	PD_AUTO_FREE char *built = pd_format("%s%s%s", folder ?: "", folder ? "/" : "", name);
	PD_LOCAL(pd_paths) paths = { 0 };

	pd_paths_add_linked(&paths, &search->places, search->finder->symfs, built);
	pd_paths_add_linked(&paths, &search->places, search->finder->symfs, name);
	add_stored(&paths, search->finder, id_of_dwo(&skeleton));
	if (read_dwo(search, &paths, &skeleton, calls))
		return true;
	/* clang can leave the inlined calls in the skeleton too. */
	if (dwarf_haschildren(unit) <= 0) {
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

static bool finds_source(struct pd_split_search *search, Dwarf_Die *unit)
{
	PD_LOCAL(pd_die_ranges) ranges = { 0 };
	struct pd_split_calls calls = { .ranges = &ranges, .functions = &ranges };
	bool is_found = pd_split_search_calls(search, unit, &calls);

	free(calls.all.items);
	return is_found;
}

bool pd_visit_split_files(const struct pd_finder *finder, const struct pd_found *files,
			  pd_split_visitor *visit, void *context)
{
	PD_LOCAL(pd_dwarf_file) program = { 0 };
	PD_LOCAL(pd_split_search) search = { .finder = finder,
					     .files = files,
					     .program = &program };
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	/* Skeletons need that section, and most programs are thus passed over unread. */
	if (!files->debug || files->debug->header.e_type == ET_REL ||
	    !pd_section_next_named(files->debug->elf, NULL, "debug_addr") ||
	    !pd_dwarf_file_open(&program, files->debug, PD_FOR_SOURCE))
		return true;
	while (!dwarf_get_units(program.dwarf, unit, &unit, NULL, NULL, &die, NULL))
		if (finds_source(&search, &die) &&
		    !visit(context, search.source, &search.source_id))
			return false;
	return true;
}
