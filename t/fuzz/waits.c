/* The input is a stream, whose wall-clock time is worked out and written as lines. */
#include "format/lines/writer.h"
#include "fuzz.h"
#include "stream/pump.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = fuzz_file(bytes, size), *events = size % 2 ? "wall" : "wall,off-cpu";
	struct pd_stream_options stream = { .inputs = { .paths = &path, .path_count = 1 } };
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;

	stream.select.arguments[PD_BY_EVENT].list.items = &events;
	stream.select.arguments[PD_BY_EVENT].list.count = 1;
	if (!pd_output_open(&output, "/dev/null", 0666, &diag))
		abort();
	PD_AUTO(pd_sink) writer =
		pd_lines_writer_new(&(struct pd_writing){ .output = output, .names = names });

	pd_pump(&stream, writer, names, &diag);
	return 0;
}
