/* Any input, folded or a stream, through pd-flame and each export. The first byte picks options. */
#include "fuzz.h"

#include "base/utf8.h"
#include "stream/pump.h"

#include "view/flame/svg.h"

/* JSON and SVG are UTF-8 with no control bytes but tab and newline. */
static void check_text(const char *path)
{
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_source) source = NULL;

	if (!pd_source_open(&source, path, &diag))
		abort();
	pd_source_fill(source, PD_MAX_LINE);
	for (struct pd_text rest = source->window; source->ended && rest.length;) {
		struct pd_character next = pd_take_character(&rest);

		if (!next.is_valid || (next.code < ' ' && next.code != '\n' && next.code != '\t'))
			abort();
	}
}

static bool draw(struct pd_output *output, const struct pd_input_options *input, uint8_t options,
		 struct pd_names *names)
{
	struct pd_stream_options stream = { .inputs = *input };
	struct pd_flame_style style = { .unit = options & 0x10 ? "ns" : NULL,
					.is_inverted = options & 0x20,
					.has_min_width = options & 0x40,
					.min_width = (options & 0xc0) == 0xc0 ? 100 : 0 };
	PD_AUTO(pd_flame_stacks) stacks = NULL;

	stream.inputs.folded_form = (options >> 2 & 3) % 3;
	return pd_flame_stacks_new(&stacks, &(struct pd_profile_options){ 0 }, names,
				   output->diag) &&
	       pd_pump(&stream, &stacks->sink, names, output->diag) &&
	       pd_write_flame(output, stacks, &style, names);
}

static bool convert(struct pd_output *output, struct pd_input_options *input, const char *format,
		    struct pd_names *names)
{
	PD_AUTO(pd_sink) writer = pd_data_format_named(format)->write(
		&(struct pd_writing){ .output = output, .names = names });

	return pd_pump(&(struct pd_stream_options){ .inputs = *input }, writer, names,
		       output->diag);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (!size)
		return 0;
	const char *path = fuzz_file(bytes + 1, size - 1);
	struct pd_input_options input = { .paths = &path,
					  .path_count = 1,
					  .symbols = { .symfs = ".", .buildid_dir = "." } };
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;
	const char *format = (const char *[]){ "json", "perf-script", "pprof", NULL }[bytes[0] & 3];
	bool is_flame = !format, is_json = !(bytes[0] & 3);

	if (is_json && bytes[0] & 4)
		format = "firefox";

	if (!pd_output_open(&output, "written", 0600, &diag))
		abort();
	if ((is_flame ? draw(output, &input, bytes[0], names)
		      : convert(output, &input, format, names)) &&
	    pd_output_finish(output) && (is_flame || is_json))
		check_text("written");
	return 0;
}
