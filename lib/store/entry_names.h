/*
 * entry_names: the names inside a build-id directory, which are also the names inside an archive.
 *
 * All are relative to the root. The caller frees the strings.
 */
#pragma once

#include "store/store.h"

#define PD_LINKS_FOLDER ".build-id"
#define PD_STAGING_FOLDER ".pd-drafts"
#define PD_LINK_TO_ROOT "../../"
#define PD_KERNEL_PATH "[kernel.kallsyms]"
#define PD_PERF_PROBES "probes"   /* a member that only perf reads */
#define PD_SPARE_PATH "[unnamed]" /* stands in for a path that is unsafe or taken */

enum {
	PD_SHORTEST_ID = 4 /* bytes; words such as "cafe" are no ids */
};

/* .build-id/xx/rest */
char *pd_link_name(const struct pd_build_id *id);
/* PATH/ID. For any path, this stays inside the root and cannot overwrite another entry's member. */
char *pd_entry_name(struct pd_text path, const struct pd_build_id *id);
/* The inverse: the recorded path in a name that ends in /ID. */
char *pd_path_of_entry(struct pd_text name);
/* Whether a relative name has no empty, "." or ".." part. */
bool pd_name_stays_inside(struct pd_text name);
/* The id that the last part of an entry's name spells. */
bool pd_parse_entry_id(struct pd_text part, struct pd_build_id *id);
/* The member that an old cache's entry, a plain file, stands for. */
enum pd_member pd_member_of_old_entry(struct pd_text name);
/* The entry that a link leads to, or NULL if there is no link or it leaves the root. */
char *pd_follow_link(int root_fd, const char *link_name);
