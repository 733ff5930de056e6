#include "common/output.h"

bool cli_output_open(struct cli_output *output, struct cli *cli)
{
	output->to.names = pd_names_new();
	output->to.has_unwound_stacks =
		cli->stream.needs & PD_NEED_NAMED_FRAMES || pd_edits_stacks(&cli->stream.edit);
	/* A recording can hold kernel addresses and pieces of stacks. */
	return pd_output_open(&output->to.output, cli->output, cli->binary ? 0600 : 0666,
			      &cli->diag);
}

bool cli_output_finish(struct cli_output *output, struct cli *cli)
{
	return !cli->diag.failed && pd_output_finish(output->to.output);
}

void cli_output_release(struct cli_output *output)
{
	struct pd_output *file = output->to.output;

	/* After a failure, the next command still gets what there is, and so learns of the cut. */
	if (file && !file->destination && file->buf.length)
		pd_output_flush(file);
	pd_output_cleanup(&file);
	pd_names_cleanup(&output->to.names);
}

bool cli_write_stream(struct cli_output *output, struct cli *cli, struct pd_sink *sink)
{
	PD_AUTO(pd_sink) owned = sink;

	cli->stream.inputs.flush_on_stall = output->to.output;
	return sink && pd_pump(&cli->stream, sink, output->to.names, &cli->diag) &&
	       cli_output_finish(output, cli);
}

bool cli_pass_records(struct cli *cli)
{
	const char *format = cli->binary ? PD_FORMAT_PERF_DATA : PD_FORMAT_LINES;
	PD_LOCAL(cli_output) output = { 0 };

	return cli_output_open(&output, cli) &&
	       cli_write_stream(&output, cli, pd_data_format_named(format)->write(&output.to));
}
