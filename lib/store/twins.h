/*
 * twins: where the build-id directory keeps several files of one build-id (see fingerprint.h).
 *
 * The first has the id's link, and is the one that perf finds. Any other lies in the entry of its
 * own path, as in perf's own caches; where that is taken too, as elf.2, elf.3 and so on.
 *
 *	ROOT/.pd-twins/ID/HASH               a link to such an entry
 */
#pragma once

#include "store/store.h"

#define PD_TWINS_FOLDER ".pd-twins"

struct pd_stored_copy {
	char *path;
	bool is_under_own_path; /* it was stored for the path that was asked about */
};

struct pd_stored_copies {
	PD_VEC(struct pd_stored_copy) all;
};

/* Every ELF file that is stored under the id, those of `path` first. None is checked. */
struct pd_stored_copies pd_store_copies(const char *root, const struct pd_build_id *id,
					struct pd_text path);
void pd_stored_copies_release(struct pd_stored_copies *copies);

/* Where a file belongs, and what is there now, which is never a twin of it. */
struct pd_store_slot {
	unsigned twin; /* 0: in the linked entry; else its number in the entry of its own path */
	struct pd_appraisal present;
};

struct pd_store_slot pd_store_slot_for(const char *root, const struct pd_store_key *key,
				       struct pd_appraisal offered);

/* These are relative to the entry, and to the root. Free them. */
char *pd_twin_member_name(enum pd_member member, unsigned twin);
char *pd_twin_link_name(const char *entry, const struct pd_build_id *id);
