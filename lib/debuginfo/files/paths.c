#include "debuginfo/files/paths.h"

void pd_paths_release(struct pd_paths *paths)
{
	PD_EACH (path, paths->all)
		free(*path);
	free(paths->all.items);
	*paths = (struct pd_paths){ 0 };
}

/* Takes over the path, which may be NULL. */
static void add(struct pd_paths *paths, char *candidate)
{
	PD_AUTO_FREE char *path = candidate;

	if (!path)
		return;
	PD_EACH (known, paths->all)
		if (!strcmp(*known, path))
			return;
	PD_PUSH(paths->all, PD_MOVE(path));
}

void pd_paths_add_place(struct pd_paths *paths, const char *root, const char *path)
{
	add(paths, pd_format("%s%s", root, path));
}

struct pd_paths pd_paths_with_targets(const struct pd_paths *places)
{
	struct pd_paths both = { 0 };

	PD_EACH (place, places->all) {
		add(&both, realpath(*place, NULL));
		pd_paths_add_place(&both, "", *place);
	}
	return both;
}

static void add_beside(struct pd_paths *paths, const struct pd_paths *places, const char *name)
{
	PD_EACH (place, places->all)
		add(paths, pd_format("%.*s%s", (int)(basename(*place) - *place), *place, name));
}

void pd_paths_add_linked(struct pd_paths *paths, const struct pd_paths *places, const char *root,
			 const char *name)
{
	add(paths, pd_format("%s%s", name[0] == '/' ? root : "", name));
	if (name[0] != '/')
		add_beside(paths, places, name);
	add_beside(paths, places, basename(name));
}
