/*
 * paths: a short list of distinct places to look in. All zeros is empty.
 */
#pragma once

#include "base/alloc.h"

struct pd_paths {
	PD_VEC(char *) all;
};

void pd_paths_release(struct pd_paths *paths);

/* Adds where a file is, and where it really is if that is a link. */
void pd_paths_add_place(struct pd_paths *paths, const char *root, const char *path);
/*
 * Adds where a file may be that the one at `places` names: where the name leads, and beside it, in
 * case both were moved. Whatever is found there must be checked.
 */
void pd_paths_add_linked(struct pd_paths *paths, const struct pd_paths *places, const char *root,
			 const char *name);
