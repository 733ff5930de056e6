/*
 * sought_files: the recorded files that were searched for, and what to tell a user whose samples in
 * one have no name or line. A zeroed list is empty.
 */
#pragma once

#include "base/keyset.h"
#include "base/names.h"

/*
 * A recorded path and the image found for it. Files with the same path and the same problem share
 * one of these, even across inputs.
 */
struct pd_sought_file {
	uint32_t index; /* in its list */
	pd_name path;
	bool lacks_debug_info; /* set once a source line has been asked for */
	const struct pd_image *image;
};

struct pd_sought_files {
	struct pd_sought_file **items;
	size_t count, capacity;
	struct pd_keyset keys;
};

/* Or finds it, if it is listed already. It lasts as long as the list. */
struct pd_sought_file *pd_sought_files_add(struct pd_sought_files *files, pd_name path,
					   const struct pd_image *image);
void pd_sought_files_release(struct pd_sought_files *files);

bool pd_sought_file_is_checked(const struct pd_sought_file *file);
/* Why its addresses may have no symbol or an unchecked one, and how to fix that. Or "". */
const char *pd_sought_file_advice(const struct pd_sought_file *file);
/* The same for addresses that have a symbol but no source line. */
const char *pd_sought_file_source_advice(const struct pd_sought_file *file);
