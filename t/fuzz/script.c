/* The input is the text of perf script. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	check_round_trips(bytes, size);
	return 0;
}
