/* The input is folded stacks, which are written as lines or perf.data and read back. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	PD_LOCAL(pd_buf) text = { 0 };

	/* So that most inputs get past being told from other formats. */
	pd_put_string(&text, size % 2 ? "a;b 1\n" : "a;b 1 2\n");
	pd_put(&text, bytes, size);
	check_round_trips((const uint8_t *)text.bytes, text.length);
	return 0;
}
