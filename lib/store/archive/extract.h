/*
 * extract: checks an archive, and adds its valid files to the build-id directory.
 *
 * No path from the archive is ever opened. Files are staged until the archive's end, so a damaged
 * archive adds nothing. A rejected member is a loss, and the others are still added.
 */
#pragma once

#include "store/buildids/list.h"

/* Borrowed, with all it points to. */
struct pd_extraction {
	const char *root;
	bool checks_only;             /* leave `root` alone */
	struct pd_build_list *builds; /* receives the builds that have a valid file */
	struct pd_output *recording;  /* takes the first recording, after the symbols; or NULL */
	size_t recording_count;       /* seen so far */
};

bool pd_extract(struct pd_extraction *extraction, const char *path, struct pd_diag *diag);
