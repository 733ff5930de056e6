/*
 * store: the build-id directory, in perf's layout.
 *
 *	ROOT/PATH/ID/MEMBER                  an entry, named after the path that was recorded
 *	ROOT/.build-id/xx/rest               a link to it, through which it is looked up
 *
 * Nothing is kept between calls, so any thread may call these. Files appear whole, by rename, so
 * readers take no lock, and a file that perf hard-linked is never written to.
 * `root` may be NULL: nothing is found there, and adding fails with the remedy.
 */
#pragma once

#include "base/diag.h"
#include "store/member.h"

/* `option`, $PERF_BUILDID_DIR, or .debug in $HOME or the account's home; else NULL. Free it. */
char *pd_store_root(const char *option);

/* The path of a member that exists, or NULL. Its contents are not checked. Free it. */
char *pd_store_path(const char *root, const struct pd_build_id *id, enum pd_member member);
/* Whether the member is present, complete and of that build. If so, the entry counts as used. */
bool pd_store_has(const char *root, const struct pd_build_id *id, enum pd_member member);
/* Marks the entry as just used, so that pruning removes it last. Never fails. */
void pd_store_note_use(const char *root, const struct pd_build_id *id);

/* Where a file belongs. */
struct pd_store_key {
	struct pd_build_id id;
	struct pd_text path; /* as recorded, [kernel.kallsyms] or [vdso]; need not be trusted */
	enum pd_member member;
	bool is_private; /* only its owner may read it */
};

/* Whether such a file would be richer than what is there. The entry counts as used. */
bool pd_store_wants(const char *root, const struct pd_store_key *key, struct pd_appraisal offered);

/*
 * These copy a file in, unless an equally rich one is there (see member.h). They fail if it is not
 * of that build or cannot be written. `fd` is a regular file, or /proc/kallsyms; its position does
 * not matter.
 */
bool pd_store_add_fd(const char *root, const struct pd_store_key *key, int fd,
		     struct pd_diag *diag);
bool pd_store_add_bytes(const char *root, const struct pd_store_key *key, struct pd_text bytes,
			struct pd_diag *diag);
