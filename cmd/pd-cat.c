#include "common/stream.h"
#include "format/formats.h"
#include "format/picker.h"
#include "view/summary.h"

enum {
	KEY_INFO = CLI_FIRST_OWN_KEY,
	KEY_FORMAT,
};

struct own {
	struct pd_buf fields;
	bool info, exports;
	enum pd_export_format format;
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
		own->exports = strcmp(value, "lines") != 0;
		if (own->exports && !pd_export_format_parse(value, &own->format))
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

static bool print_fields(struct cli *cli, const char *fields)
{
	PD_LOCAL(cli_stream) stream = { 0 };
	PD_AUTO(pd_picker) picker = NULL;
	const struct pd_record *record;

	if (!cli_stream_open(&stream, cli) ||
	    !pd_picker_new(&picker, fields, stream.names, &cli->diag) ||
	    !cli_stream_read(&stream, cli, pd_picker_needs(picker)))
		return false;
	while (pd_output_drain(stream.output) && (record = pd_reader_next(stream.reader)))
		pd_picker_put(picker, &stream.output->buf, record);
	pd_picker_finish(picker);
	return cli_stream_finish(&stream, cli);
}

static bool summarise(struct cli *cli)
{
	PD_LOCAL(cli_stream) stream = { 0 };
	const struct pd_record *record;

	if (!cli_stream_open(&stream, cli) || !cli_stream_read(&stream, cli, PD_NEED_FRAMES))
		return false;
	PD_LOCAL(pd_summary) summary = { .names = stream.names };

	while (pd_output_drain(stream.output) && (record = pd_reader_next(stream.reader)))
		pd_summary_put(&summary, &stream.output->buf, record);
	pd_summary_finish(&summary, &stream.output->buf);
	return cli_stream_finish(&stream, cli);
}

static bool export_samples(struct cli *cli, enum pd_export_format format)
{
	PD_LOCAL(cli_stream) stream = { 0 };
	PD_AUTO(pd_export) export = NULL;
	const struct pd_record *record;

	if (!cli_stream_open(&stream, cli) ||
	    !pd_export_new(&export, format, stream.output, stream.names, &cli->diag) ||
	    !cli_stream_read(&stream, cli, pd_export_needs(format)))
		return false;
	while ((record = pd_reader_next(stream.reader)))
		if (!pd_export_put(export, record))
			return false;
	return !cli->diag.failed && pd_export_finish(export) && cli_stream_finish(&stream, cli);
}

int main(int argc, char **argv)
{
	static struct own own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	if (!!own.fields.bytes + own.info + own.exports + cli->binary > 1)
		cli_bad_usage("give only one of -F, --info, --format and -b");
	if (own.fields.bytes)
		print_fields(cli, pd_buf_string(&own.fields));
	else if (own.info)
		summarise(cli);
	else if (own.exports)
		export_samples(cli, own.format);
	else
		cli_pass_records(cli, 0);
	return cli_finish(cli);
}
