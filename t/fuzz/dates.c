/*
 * The input is a date or a span of --time on its first line, then a file that may have a digest.
 * A date that was read is the same once it has been written and read again.
 */
#include "base/date.h"
#include "fuzz.h"
#include "stream/times.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_text rest = { (const char *)bytes, size }, first;
	PD_LOCAL(pd_buf) spelling = { 0 };
	PD_LOCAL(pd_times) times = { 0 };
	PD_LOCAL(pd_digest) digest = { 0 };
	struct pd_diag diag = { 0 };
	uint64_t date, again;

	if (!pd_text_split(&rest, '\n', &first))
		return 0;
	if (!pd_parse_date(first, UINT64_C(1) << 60, &date) && date < UINT64_C(1) << 62) {
		pd_put_date(&spelling, date, true);
		if (pd_parse_date(pd_buf_text(&spelling), 0, &again) || again != date)
			abort();
	}
	PD_AUTO_FREE char *span = pd_format("%.*s", PD_TEXT_ARGS(first));

	if (pd_times_add(&times, span, &diag))
		pd_times_have(&times, size);
	if (rest.length)
		pd_digest_read(&digest, fuzz_file(rest.bytes, rest.length));
	return 0;
}
