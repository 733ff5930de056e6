/*
 * The input is an option's argument on its first line, then a stream. The argument is tried as a
 * list of every kind, as keys and as a name to shorten; the stream is reported in every format,
 * by its samples and by their branches.
 */
#include "format/lines/writer.h"
#include "fuzz.h"
#include "stream/pump.h"
#include "view/terminal.h"
#include "view/view.h"

static void shorten(struct pd_text name)
{
	for (size_t width = 3; width < 40; width += 9) {
		PD_LOCAL(pd_buf) out = { 0 };

		if (pd_put_fitted(&out, name, width) > width)
			abort();
	}
}

static void filter_by(enum pd_criterion criterion, const char *argument,
		      struct pd_stream_options input)
{
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;

	input.select.arguments[criterion].list.items = &argument;
	input.select.arguments[criterion].list.count = 1;
	if (!pd_output_open(&output, "/dev/null", 0666, &diag))
		abort();
	PD_AUTO(pd_sink) writer =
		pd_lines_writer_new(&(struct pd_writing){ .output = output, .names = names });

	pd_pump(&input, writer, names, &diag);
}

static bool count(struct pd_diff_run *run, const struct pd_stream_options *input)
{
	run->profile->input_name = "";
	if (!pd_pump(input, &run->sink, run->profile->keys->names, run->profile->keys->diag))
		return false;
	pd_say_findings(run->profile);
	return true;
}

static void report_by(const char *keys, struct pd_view view, bool with_children,
		      struct pd_stream_options input)
{
	struct pd_profile_options options = { .keys.implied = keys,
					      .with_children = with_children,
					      .with_traces = true };
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_diff) diff = NULL;
	PD_AUTO(pd_output) output = NULL;

	pd_view_prepare(&view, &options, &diag);
	if (!pd_diff_new(&diff, 1, 1, &options, names, &diag) ||
	    !pd_output_open(&output, "/dev/null", 0666, &diag) ||
	    !count(&diff->runs.items[0], &input) ||
	    !pd_write_report(diff->runs.items->profile, &view, output) ||
	    view.format == PD_AS_LINES || !count(&diff->runs.items[1], &input))
		return;
	pd_diff_join(diff, pd_view_key_order(&view));
	struct pd_comparison_options way = { .by_runs = view.top % 2, .normalizes = view.top % 3 };
	PD_AUTO(pd_comparison) comparison = pd_comparison_new(diff, &way);

	pd_say_doubts(comparison, true);
	if (pd_comparison_exceeds(comparison, "", 0)) /* nothing has grown since itself */
		abort();
	pd_write_diff(diff, comparison, &view, output);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_text stream = { (const char *)bytes, size }, first;

	if (!pd_text_split(&stream, '\n', &first) || !stream.length ||
	    memmem(first.bytes, first.length, "file://", 7))
		return 0;
	PD_AUTO_FREE char *argument = pd_format("%.*s", PD_TEXT_ARGS(first));
	const char *path = fuzz_file(stream.bytes, stream.length);
	/* An empty root, so that the paths in the stream lead to no file. */
	struct pd_stream_options input = { .inputs = { .paths = &path,
						       .path_count = 1,
						       .symbols = { .symfs = getenv("HOME") } } };
	struct pd_view view = { .format = size % PD_REPORT_FORMATS,
				.top = size % 7,
				.tree_order = size % 3 };

	shorten(first);
	filter_by(size % PD_BY_BEING_RESOLVED, argument, input);
	report_by(argument, view, size % 4 < 2, input);
	input.needs = PD_NEED_BRANCHES | PD_NEED_EXTRAS;
	report_by(argument, view, size % 4 < 2, input);
	return 0;
}
