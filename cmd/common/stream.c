#include "common/stream.h"

#include "format/repack/writer.h"

bool cli_stream_open(struct cli_stream *stream, struct cli *cli)
{
	if (!stream->names)
		stream->names = pd_names_new();
	/* A recording can hold kernel addresses and pieces of stacks. */
	return pd_output_open(&stream->output, cli->output, cli->binary ? 0600 : 0666, &cli->diag);
}

static bool has_symbol_options(const struct pd_symbol_options *options)
{
	return options->buildid_dir || options->symfs || options->kallsyms || options->vmlinux ||
	       options->debuginfod || options->inline_calls || options->no_demangle ||
	       options->strict || options->max_stack;
}

bool cli_stream_read(struct cli_stream *stream, struct cli *cli, unsigned needs)
{
	if ((needs & PD_NEED_LINE || cli->binary) && !(needs & PD_NEED_SYMBOL) &&
	    has_symbol_options(&cli->input.symbols))
		pd_say(&cli->diag, PD_WARNING,
		       "nothing is resolved here, so the symbol options have no effect; give them "
		       "to the first command that resolves");
	cli->input.needs = needs;
	cli->input.flush_on_stall = stream->output;
	return pd_reader_new(&stream->reader, &cli->input, stream->names, &cli->diag);
}

bool cli_stream_finish(struct cli_stream *stream, struct cli *cli)
{
	return !cli->diag.failed && pd_output_finish(stream->output);
}

void cli_stream_release(struct cli_stream *stream)
{
	/* After a failure, the next command still gets what there is, and so learns of the cut. */
	if (stream->output && !stream->output->destination && stream->output->buf.length)
		pd_output_flush(stream->output);
	pd_reader_cleanup(&stream->reader);
	pd_output_cleanup(&stream->output);
	pd_names_cleanup(&stream->names);
}

bool cli_pass_records(struct cli *cli, unsigned needs)
{
	PD_LOCAL(cli_stream) stream = { 0 };
	PD_AUTO(pd_writer) writer = NULL;
	const struct pd_record *record;

	if (!cli_stream_open(&stream, cli) ||
	    !pd_writer_new(&writer, stream.output, cli->binary, stream.names, &cli->diag) ||
	    !cli_stream_read(&stream, cli, needs | pd_writer_needs(cli->binary)))
		return false;
	while ((record = pd_reader_next(stream.reader)))
		if (!pd_writer_put(writer, record))
			return false;
	return !cli->diag.failed && pd_writer_finish(writer) && cli_stream_finish(&stream, cli);
}
