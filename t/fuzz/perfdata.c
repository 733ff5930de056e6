/* The input is perf.data, perhaps compressed. */
#include "streams.h"

#include <sanitizer/lsan_interface.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size && bytes[0] != '#')
		check_round_trips(bytes, size);
	return 0;
}

/* libtraceevent leaks a few bytes on a malformed format, of which an input has a bounded number. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent.so\n";
}
