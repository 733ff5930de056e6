/*
 * date: times of day, as nanoseconds since 1970, to and from text.
 */
#pragma once

#include "base/buf.h"

/* ISO 8601 in UTC, with nine decimals or none. */
void pd_put_date(struct pd_buf *out, uint64_t date, bool with_fraction);

/*
 * Accepts a date, a time or both, in local time unless it has an offset. Also accepts now, today,
 * yesterday, -10m, "10m ago" and @SECONDS. Returns NULL on success, or else a phrase such as "is
 * ambiguous" to put after the text in a message.
 */
const char *pd_parse_date(struct pd_text text, uint64_t now, uint64_t *date);
