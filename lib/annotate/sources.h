/*
 * sources: finds source files, and checks that they are the ones that a binary was built from.
 *
 * The caller sets the first two members of pd_sources and zeroes the rest.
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
/* Looks up a source file that the code at `address` refers to. `sources` owns the result. */
const struct pd_source_file *pd_source_file_of(struct pd_sources *sources, struct pd_text path,
					       const struct pd_hit_function *function,
					       uint64_t address);

/* Lines count from 1. Empty if the file has no such line. */
static inline struct pd_text pd_text_of_line(const struct pd_source_file *file, uint64_t line)
{
	return file && line - 1 < file->lines.count ? file->lines.items[line - 1] : PD_TEXT("");
}
