/* The input is the text of perf script. */
#include "format/format.h"
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (pd_starts_as_script((struct pd_text){ (const char *)bytes, size }, true))
		check_round_trips(bytes, size);
	return 0;
}
