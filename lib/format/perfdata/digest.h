/*
 * digest: what pd-record tells of a finished file, by which a filter can leave it unread.
 *
 * It is the last feature, and ends the file. perf never copies it, and -b only while it is true.
 * Its body is u64 the first and the last sample's Unix time, the fields and a NUL, and then for
 * each event u64 samples, u64 period, its name and a NUL. A CRC-32 of all that comes last.
 */
#pragma once

#include "base/buf.h"
#include "model/tally.h"

#define PD_FEATURE_DIGEST 255

struct pd_digest_event {
	struct pd_text name;
	struct pd_tally tally;
};

/* All zeros is an empty one. */
struct pd_digest {
	uint64_t first_date, last_date;
	struct pd_text fields; /* that all samples share, as the extras of a line */
	PD_VEC(struct pd_digest_event) events;
	struct pd_buf bytes; /* what the texts of one that was read lie in */
};

void pd_put_digest(struct pd_buf *body, const struct pd_digest *digest);
/* False unless it is sound. It borrows the body. */
bool pd_digest_parse(struct pd_digest *digest, struct pd_text body);
/* False, without a word, unless that is a whole file with a sound digest. */
bool pd_digest_read(struct pd_digest *digest, const char *path);
void pd_digest_release(struct pd_digest *digest);
