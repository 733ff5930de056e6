/*
 * extract: checks an archive, and adds what is good in it to the build-id directory.
 *
 * No name from the archive is ever opened. Files wait as drafts until the archive's end, so a
 * damaged one adds nothing. A member that is refused is a loss, and the rest is still taken.
 */
#pragma once

#include "store/buildids/list.h"

/* Borrowed, with all it points to. */
struct pd_extraction {
	const char *root;
	bool checks_only;             /* leave `root` alone */
	struct pd_build_list *builds; /* gains those that have a good file */
	struct pd_output *recording;  /* takes the first recording, after the symbols; or NULL */
	size_t recording_count;       /* seen so far */
};

bool pd_extract(struct pd_extraction *extraction, const char *path, struct pd_diag *diag);
