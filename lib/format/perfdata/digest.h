/*
 * digest: pd-record's summary of a finished file, which lets a filter skip the file unread.
 *
 * It is the last feature, and ends the file. perf never copies it, and -b copies it only if it is
 * still true. Its body is u64 the first and the last sample's Unix time, the fields and a NUL, and
 * then for each event u64 samples, u64 period, its name and a NUL. A CRC-32 of all that comes last.
 */
#pragma once

#include "base/buf.h"
#include "model/tally.h"

#define PD_FEATURE_DIGEST 255

struct pd_digest_event {
	struct pd_text name;
	struct pd_tally tally;
};

/* A zeroed struct is empty. */
struct pd_digest {
	uint64_t first_date, last_date;
	struct pd_text fields; /* that all samples share, as the extras of a line */
	PD_VEC(struct pd_digest_event) events;
	struct pd_buf bytes; /* holds the texts, after pd_digest_read */
};

void pd_put_digest(struct pd_buf *body, const struct pd_digest *digest);
/* False unless the body is valid. The digest borrows it. */
bool pd_digest_parse(struct pd_digest *digest, struct pd_text body);
/* False, with no message, unless the file is complete and has a valid digest. */
bool pd_digest_read(struct pd_digest *digest, const char *path);
void pd_digest_release(struct pd_digest *digest);
