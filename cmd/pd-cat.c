#include "common/output.h"

#include "format/field_writer.h"
#include "view/summary.h"

enum {
	KEY_INFO = CLI_FIRST_OWN_KEY,
	KEY_FORMAT,
};

struct own {
	struct pd_buf fields;
	bool info;
	const struct pd_data_format *export;
};

static const struct argp_option options[] = {
	{ "fields", 'F', "FIELD,...", 0, "Print only these fields, of samples only", 0 },
	{ "info", KEY_INFO, NULL, 0, "Summarise each recording", 0 },
	{ "format", KEY_FORMAT, "FORMAT", 0, "lines (the default), json, perf-script or pprof", 0 },
	{ 0 },
};

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct own *own = state->input;

	switch (key) {
	case 'F':
		pd_put_repeated(&own->fields, ',', !!own->fields.bytes);
		pd_put_string(&own->fields, value);
		return 0;
	case KEY_INFO:
		own->info = true;
		return 0;
	case KEY_FORMAT:
		own->export = strcmp(value, PD_FORMAT_LINES) ? pd_data_format_named(value) : NULL;
		if (strcmp(value, PD_FORMAT_LINES) != 0 &&
		    (!own->export || !own->export->write || !strcmp(value, PD_FORMAT_PERF_DATA)))
			cli_bad_usage("--format: '%s' is not lines, json, perf-script or pprof",
				      value);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct cli_command command = {
	.name = "pd-cat",
	.arguments = "[FILE...]",
	.help = "Convert and join recordings: perf.data to lines, lines to perf.data, either to what "
		"other tools read.\v"
		"Fields: time cpu pid tid event period mode ip comm path dso symbol stack stack_paths "
		"stack_ips, and any name=value field.\n\n"
		"Examples:\n"
		"  pd-cat perf.data | less\n"
		"  pd-cat -F time,comm,symbol perf.data\n"
		"  pd-cat -b -o mended.data killed.data\n"
		"  pd-cat --format pprof -o cpu.pb.gz perf.data",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_BINARY | CLI_SYMBOLS,
	.options = options,
	.parse = parse,
};

static struct pd_sink *sink_for(struct own *own, const struct pd_writing *to)
{
	if (own->fields.bytes)
		return pd_field_writer_new(to, pd_buf_string(&own->fields));
	return own->info ? pd_summary_new(to) : own->export->write(to);
}

static bool run(struct cli *cli, struct own *own)
{
	PD_LOCAL(cli_output) output = { 0 };

	if (!own->fields.bytes && !own->info && !own->export)
		return cli_pass_records(cli);
	return cli_output_open(&output, cli) &&
	       cli_write_stream(&output, cli, sink_for(own, &output.to));
}

int main(int argc, char **argv)
{
	static struct own own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	if (!!own.fields.bytes + own.info + !!own.export + cli->binary > 1)
		cli_bad_usage("give only one of -F, --info, --format and -b");
	run(cli, &own);
	return cli_finish(cli);
}
