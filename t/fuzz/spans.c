/* The input is a stream, whose samples are paired in one of three ways and written as lines. */
#include "format/lines/writer.h"
#include "fuzz.h"
#include "stream/pump.h"

static struct pd_arguments just(const char **argument)
{
	return (struct pd_arguments){ .list = { .items = argument, .count = 1 } };
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = fuzz_file(bytes, size), *from = "a,probe_a:f", *to = "a,b",
		   *by = "k=j,tid";
	struct pd_stream_options stream = { .inputs = { .paths = &path, .path_count = 1 },
					    .spans = { .is_wanted = true } };
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;

	if (size % 4 >= 2) {
		stream.spans.from = just(&from);
		stream.spans.to = just(&to);
	}
	if (size % 4 == 3)
		stream.spans.by = just(&by);
	if (!pd_output_open(&output, "/dev/null", 0666, &diag))
		abort();
	PD_AUTO(pd_sink) writer =
		pd_lines_writer_new(&(struct pd_writing){ .output = output, .names = names });

	pd_pump(&stream, writer, names, &diag);
	return 0;
}
