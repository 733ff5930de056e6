#include "common/cli.h"
#include "stream/prune.h"

bool cli_open_output(struct cli *cli)
{
	cli->to.names = pd_names_new();
	cli->to.has_unwound_stacks =
		cli->stream.needs & PD_NEED_NAMED_FRAMES || pd_edits_stacks(&cli->stream.edit);
	/* A recording can hold kernel addresses and pieces of stacks. */
	if (!pd_output_open(&cli->to.output, cli->output, cli->binary ? 0600 : 0666, &cli->diag))
		return false;
	cli->to.output->may_give_pages = true;
	return true;
}

void cli_close_output(struct cli *cli)
{
	PD_AUTO(pd_names) names = PD_MOVE(cli->to.names);
	PD_AUTO(pd_output) output = PD_MOVE(cli->to.output);

	if (output && !cli->diag.failed && !(cli->diag.lost_input && output->destination))
		pd_output_finish(output);
	/* After a failure, the next command still gets what there is, and so learns of the cut. */
	else if (output && !output->destination && output->buf.length)
		pd_output_flush(output);
}

bool cli_write_stream(struct cli *cli, struct pd_sink *sink)
{
	PD_AUTO(pd_sink) owned = sink;

	cli->stream.inputs.flush_on_stall = cli->to.output;
	return sink && pd_pump(&cli->stream, sink, cli->to.names, &cli->diag);
}

bool cli_pass_records(struct cli *cli)
{
	const char *format = cli->binary ? PD_FORMAT_PERF_DATA : PD_FORMAT_LINES;

	if (!cli_open_output(cli))
		return false;
	struct pd_sink *writer = pd_data_format_named(format)->write(&cli->to);

	return cli_write_stream(cli, cli->prunes ? pd_pruner_new(writer, cli->to.names, &cli->diag)
						 : writer);
}
