/* The input is perf.data, perhaps compressed. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size && bytes[0] != '#')
		check_round_trips(bytes, size);
	return 0;
}
