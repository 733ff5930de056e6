/*
 * paths: a short list of distinct places to look in. A zeroed struct is empty.
 */
#pragma once

#include "base/alloc.h"

struct pd_paths {
	PD_VEC(char *) all;
};

void pd_paths_release(struct pd_paths *paths);

void pd_paths_add_place(struct pd_paths *paths, const char *root, const char *path);
/* The same paths, each after its target if it is a symbolic link. */
struct pd_paths pd_paths_with_targets(const struct pd_paths *places);
/*
 * Adds the paths to try for a file that another file, located at `places`, refers to by `name`.
 * They are the path that `name` gives, and the same directory in case both files were moved. The
 * caller must check whatever it finds there. `places` should come from pd_paths_with_targets.
 */
void pd_paths_add_linked(struct pd_paths *paths, const struct pd_paths *places, const char *root,
			 const char *name);
