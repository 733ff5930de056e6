/*
 * untar: the members of a tar archive, plain or compressed, one after another. It makes no file.
 *
 * Only at the end is it known whether what was read can be trusted: checksums come last.
 */
#pragma once

#include "base/source.h"

enum pd_untar_state {
	PD_UNTAR_READING,
	PD_UNTAR_WHOLE,
	PD_UNTAR_CUT,     /* truncated, which is a loss; earlier members are good */
	PD_UNTAR_DAMAGED, /* the diag has failed; trust nothing */
};

/* Borrowed until the next member. Nothing in it has been checked. */
struct pd_tar_member {
	struct pd_text name;
	struct pd_text target; /* of a link */
	mode_t mode;           /* with the file type */
	bool is_hard_link;
	uint64_t size;
};

/* `source`, or `outer`, whose current member is the archive, is borrowed. */
struct pd_untar *pd_untar_new(struct pd_source *source);
struct pd_untar *pd_untar_new_inside(struct pd_untar *outer);
/*
 * Decompresses the current member of `outer` if it is xz, gzip or zstd. Use it only with
 * pd_untar_read.
 */
struct pd_untar *pd_untar_new_unpacked(struct pd_untar *outer);
void pd_untar_free(struct pd_untar *untar);
PD_DEFINE_AUTO(pd_untar)

bool pd_untar_next(struct pd_untar *untar, struct pd_tar_member *member);
/* The current member's next bytes, borrowed until the next call. False at its end, or a fault. */
bool pd_untar_read(struct pd_untar *untar, struct pd_text *block);
enum pd_untar_state pd_untar_state(const struct pd_untar *untar);
