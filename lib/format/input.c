#include "format/input.h"

#include "format/perfdata/framer.h"
#include "stream/inputs.h"

#include <errno.h>
#include <unistd.h>

enum {
	MAGIC_SIZE = 8,
	LONGEST_PREAMBLE = 64 << 10, /* of comments, before the line that shows the form */
};

/* Reads no further than it takes to tell, so that a live stream is not held up. */
static bool is_perf_data(struct pd_source *source)
{
	while (source->window.length < MAGIC_SIZE &&
	       (!source->window.length || pd_starts_as_perf_data(source->window)) &&
	       pd_source_fill(source, source->window.length + 1))
		;
	return pd_starts_as_perf_data(source->window);
}

bool pd_source_is_stream(struct pd_source *source)
{
	if (is_perf_data(source))
		return true;
	while (!pd_starts_as_lines(source->window))
		if (source->window.length > LONGEST_PREAMBLE ||
		    !pd_source_fill(source, source->window.length + 1))
			return false;
	return true;
}

static void start_binary(struct pd_input *input)
{
	input->binary = pd_perfdata_reader_new(
		input->source, input->directory,
		input->needs | (input->needs & PD_NEED_LINE ? PD_NEED_FRAMES | PD_NEED_EXTRAS : 0),
		input->names);
}

bool pd_input_adopt(struct pd_input *input, struct pd_source *source)
{
	input->source = source;
	if (is_perf_data(source))
		start_binary(input);
	else if (source->window.length)
		input->lines = pd_lines_reader_new(source, input->needs, input->names);
	else
		pd_fail(source->diag, "%s: the input is empty", source->name);
	return !source->diag->failed;
}

static bool open_directory(struct pd_input *input, const char *path, struct pd_diag *diag)
{
	input->directory = path;
	input->data_path = pd_format("%s/data", path);
	input->kallsyms = pd_format("%s/kcore_dir/kallsyms", path);
	if (access(input->kallsyms, F_OK))
		free(PD_MOVE(input->kallsyms));
	if (access(input->data_path, F_OK) && errno == ENOENT)
		return pd_fail(diag,
			       "%s: this directory is no recording: it has no file named data",
			       path);
	return pd_source_open_regular(&input->source, input->data_path, diag);
}

bool pd_input_is_directory(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool pd_input_open(struct pd_input *input, const char *path, struct pd_diag *diag)
{
	input->owns_source = true;
	return pd_input_is_directory(path) ? open_directory(input, path, diag)
					   : pd_source_open(&input->source, path, diag);
}

bool pd_input_reopen(struct pd_input *input)
{
	if (!input->binary || !pd_perfdata_has_sequel(input->binary))
		return false;
	pd_perfdata_reader_free(input->binary);
	input->directory = NULL;
	start_binary(input);
	return true;
}

void pd_input_close(struct pd_input *input)
{
	if (input->binary)
		pd_perfdata_reader_free(input->binary);
	if (input->lines)
		pd_lines_reader_free(input->lines);
	if (input->source && input->owns_source)
		pd_source_free(input->source);
	free(input->data_path);
	free(input->kallsyms);
	*input = (struct pd_input){ .needs = input->needs, .names = input->names };
}
