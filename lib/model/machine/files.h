/*
 * files: the distinct files that one input mapped, and what it says about each path.
 *
 * A zeroed struct is empty. A file lasts until a sweep finds it unmarked.
 */
#pragma once

#include "base/map.h"
#include "model/mapping.h"

struct pd_files {
	struct pd_map paths; /* pd_name to what is known of it */
	struct pd_keyset identities;
	PD_VEC(struct pd_file *) by_identity;
	PD_VEC(bool) is_marked;          /* by index */
	PD_VEC(uint32_t) unused_indexes; /* of files that a sweep freed */
	size_t marks, next_sweep;
};

/* Processes a PD_BUILD_ID or PD_INODE record. */
void pd_files_note(struct pd_files *files, struct pd_names *names, const struct pd_record *record);
/* The file behind a PD_MMAP record. */
const struct pd_file *pd_files_get(struct pd_files *files, struct pd_names *names,
				   const struct pd_record *record);
/* The last that was noted, or all zeros. */
struct pd_inode pd_files_inode_of(const struct pd_files *files, pd_name path);

/*
 * True often enough to bound memory, but rarely enough that marking costs O(1) for each new file.
 */
bool pd_files_need_sweep(const struct pd_files *files);
/* `file` may be NULL. */
void pd_files_mark(struct pd_files *files, const struct pd_file *file);
/* Frees the unmarked files, and renews the paths that it still knows (see base/names.h). */
void pd_files_sweep(struct pd_files *files, struct pd_names *names);
void pd_files_release(struct pd_files *files);
