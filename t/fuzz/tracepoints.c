/* The input is a tracepoint's format, and also its payload. */
#include "format/perfdata/tracepoint.h"
#include "fuzz.h"

#include <sanitizer/lsan_interface.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_trace_formats formats = { .long_size = 8 };
	struct pd_trace_format format = { .text = { (const char *)bytes, size } };
	PD_LOCAL(pd_buf) fields = { 0 };

	/* libtraceevent leaks a few bytes on a malformed format. */
	__lsan_disable();
	struct pd_tracepoint *tracepoint = pd_tracepoint_new(&formats, &format);

	__lsan_enable();
	if (tracepoint) {
		pd_put_tracepoint(&fields, tracepoint, format.text);
		pd_put_trace(&fields, tracepoint, format.text,
			     &(struct pd_kernel_texts){ .strings = &formats.strings });
	}
	pd_tracepoint_free(tracepoint);
	return 0;
}
