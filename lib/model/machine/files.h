/*
 * files: the distinct files that one input mapped, and what it says about each path.
 *
 * All zeros is empty. Files last until it is released.
 */
#pragma once

#include "base/map.h"
#include "model/mapping.h"

struct pd_files {
	struct pd_map paths; /* pd_name to what is known of it */
	struct pd_keyset identities;
	PD_VEC(struct pd_file *) by_identity;
	struct pd_arena arena;
};

/* Takes in a PD_BUILD_ID or PD_INODE record. */
void pd_files_note(struct pd_files *files, struct pd_names *names, const struct pd_record *record);
/* The file behind a PD_MMAP record. */
const struct pd_file *pd_files_get(struct pd_files *files, struct pd_names *names,
				   const struct pd_record *record);
void pd_files_release(struct pd_files *files);
