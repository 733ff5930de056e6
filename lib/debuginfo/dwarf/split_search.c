#include "debuginfo/dwarf/split_search.h"

#include <dwarf.h>

void pd_split_search_release(struct pd_split_search *search)
{
	PD_EACH (package, search->packages)
		pd_split_file_free(*package);
	free(search->packages.items);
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

static void open_packages(struct pd_split_search *search)
{
	search->packages_are_open = true;
	PD_EACH (place, search->files->places.all) {
		PD_AUTO_FREE char *path = pd_format("%s.dwp", *place);
		struct pd_elf_file *binary = pd_elf_file_open(path);

		if (binary)
			PD_PUSH(search->packages, pd_split_file_new(binary));
	}
}

static bool read_package(struct pd_split_search *search, const struct pd_skeleton *skeleton,
			 struct pd_split_calls *calls)
{
	if (!search->packages_are_open)
		open_packages(search);
	PD_EACH (package, search->packages)
		if (pd_read_split_calls(*package, skeleton, calls))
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
		if (pd_read_split_calls(search->latest, skeleton, calls))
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

	pd_paths_add_linked(&paths, &search->files->places, search->finder->symfs, built);
	pd_paths_add_linked(&paths, &search->files->places, search->finder->symfs, name);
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
