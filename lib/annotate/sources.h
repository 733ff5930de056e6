/*
 * sources: finds source files, and checks that they are those that a build was made of.
 *
 * All zeros is empty, but for the first two members, which the caller sets.
 */
#pragma once

#include "annotate/costs.h"

struct pd_source_file {
	char *path;        /* where it was found, or NULL */
	const char *doubt; /* why it may not be what was compiled, or NULL */
	struct pd_buf contents;
	PD_VEC(struct pd_text) lines;
};

struct pd_sources {
	const struct pd_arguments *folders;
	const char *symfs; /* or NULL */

	struct pd_keyset keys;
	PD_VEC(struct pd_source_file *) files;
};

void pd_sources_release(struct pd_sources *sources);
/* A file that the function's code at that address names. It lasts as long as `sources`. */
const struct pd_source_file *pd_source_file_of(struct pd_sources *sources, struct pd_text path,
					       const struct pd_hit_function *function,
					       uint64_t address);

/* Lines count from 1. Empty if the file has no such line. */
static inline struct pd_text pd_text_of_line(const struct pd_source_file *file, uint64_t line)
{
	return file && line - 1 < file->lines.count ? file->lines.items[line - 1] : PD_TEXT("");
}
