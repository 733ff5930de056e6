#include "common/cli.h"

#include "feedback/feedback.h"
#include "format/field_writer.h"
#include "view/view.h"

enum {
	KEY_INFO = CLI_FIRST_OWN_KEY,
	KEY_FORMAT,
	KEY_HEADER,
	KEY_LIST_FIELDS,
	KEY_DSO,
	KEY_LABEL,
};

/* The writers in format/format.c, except that of -b, and then those in feedback/. */
#define OTHER_FORMATS "json, perf-script, pprof, firefox, llvm-profgen or bolt"

struct own {
	struct pd_buf fields;
	pd_label_list labels;
	bool info, has_header, lists_fields;
	const struct pd_data_format *export;
	struct pd_feedback_options feedback;
};

static const struct argp_option options[] = {
	{ "fields", 'F', "FIELD,...", 0, "Print only samples, and only these fields", 0 },
	{ "header", KEY_HEADER, NULL, 0, "With -F, first print the names of the fields", 0 },
	{ "list-fields", KEY_LIST_FIELDS, NULL, 0,
	  "List the available fields, including those of any named input", 0 },
	{ "label", KEY_LABEL, "KEY=VALUE", 0, "Add this field to every sample", 0 },
	{ "info", KEY_INFO, NULL, 0, "Print a summary of each recording", 0 },
	{ "format", KEY_FORMAT, "FORMAT", 0, "lines (the default), " OTHER_FORMATS, 0 },
	{ "dso", KEY_DSO, "FILE", 0,
	  "With llvm-profgen or bolt, the binary to make the profile for", 0 },
	{ "event", 'e', "LIST", 0, "With --dso, the event to use", 0 },
	{ 0 },
};

static void add_label(struct own *own, const char *label)
{
	struct pd_diag diag = { 0 };

	if (!pd_add_label(&own->labels, label, &diag))
		cli_bad_usage("%s", diag.failure);
}

static void choose_format(struct own *own, const char *name)
{
	const struct pd_data_format *format = pd_data_format_named(name);
	bool has_writer = format && format->write && strcmp(name, PD_FORMAT_PERF_DATA) != 0;

	own->feedback.format = !strcmp(name, "llvm-profgen") ? PD_FOR_LLVM_PROFGEN
			       : !strcmp(name, "bolt")       ? PD_FOR_BOLT
							     : PD_NO_FEEDBACK;
	if (!has_writer && !own->feedback.format)
		cli_bad_usage("--format: '%s' is not lines, " OTHER_FORMATS, name);
	own->export = strcmp(name, PD_FORMAT_LINES) ? format : NULL;
}

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct own *own = state->input;

	switch (key) {
	case 'F':
		pd_put_repeated(&own->fields, ',', !!own->fields.bytes);
		pd_put_string(&own->fields, value);
		return 0;
	case KEY_LABEL:
		add_label(own, value);
		return 0;
	case KEY_INFO:
		own->info = true;
		return 0;
	case KEY_HEADER:
		own->has_header = true;
		return 0;
	case KEY_LIST_FIELDS:
		own->lists_fields = true;
		return 0;
	case KEY_FORMAT:
		choose_format(own, value);
		return 0;
	case KEY_DSO:
		if (own->feedback.dso)
			cli_bad_usage(
				"--dso can be given only once, because a profile describes one binary");
		own->feedback.dso = value;
		return 0;
	case 'e':
		PD_PUSH(own->feedback.events.list, value);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct cli_command command = {
	.name = "pd-cat",
	.arguments = "[FILE...]",
	.help = "Print a recording as text, convert it to another format, or join several.\v"

		"Examples:\n"
		"  pd-cat perf.data | less\n"
		"  pd-cat -F time,comm,symbol perf.data\n"
		"  pd-cat -F comm,f.ret --where 'f.ret < 0' --format json calls.data\n"
		"  pd-cat -b -o repaired.data killed.data\n"
		"  pd-cat --format pprof -o cpu.pb.gz perf.data\n"
		"  pd-cat --format firefox -o timeline.json perf.data\n"
		"  pd-cat --format bolt --dso ./app -o app.fdata *.data",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_BINARY | CLI_SYMBOLS | CLI_WHERE | CLI_FOLDED,
	.options = options,
	.parse = parse,
};

static struct pd_sink *sink_for(struct own *own, const struct pd_writing *to)
{
	if (own->fields.bytes)
		return pd_field_writer_new(to, pd_buf_string(&own->fields),
					   own->export       ? PD_JSON_OBJECTS
					   : own->has_header ? PD_TABBED_WITH_HEADER
							     : PD_TABBED);
	if (own->lists_fields)
		return pd_field_list_new(to);
	return own->info ? pd_summary_new(to) : own->export->write(to);
}

static bool run(struct cli *cli, struct own *own)
{
	if (own->feedback.format)
		return cli_open_output(cli) && pd_write_feedback(&own->feedback, &cli->stream,
								 cli->to.output, cli->to.names);
	if (!own->fields.bytes && !own->info && !own->export && !own->lists_fields)
		return cli_pass_records(cli);
	if (own->lists_fields && !cli->has_named_inputs)
		cli->stream.inputs.path_count = 0;
	return cli_open_output(cli) && cli_write_stream(cli, sink_for(own, &cli->to));
}

int main(int argc, char **argv)
{
	static struct own own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);
	bool picks_json = own.fields.bytes && own.export == pd_data_format_named("json");

	if (!!own.fields.bytes + own.info + own.lists_fields + (own.export && !picks_json) +
		    !!own.feedback.format + cli->binary >
	    1)
		cli_bad_usage(
			"give only one of -F, --info, --list-fields, --format and -b (but -F can be combined with --format json)");
	if (own.has_header && (!own.fields.bytes || picks_json))
		cli_bad_usage("--header needs -F, and cannot be used with --format json");
	if (own.feedback.format && !own.feedback.dso)
		cli_bad_usage(
			"name the program or library to optimise with --dso; pd-hist -s dso lists them");
	if (!own.feedback.format && (own.feedback.dso || own.feedback.events.list.count))
		cli_bad_usage(
			"--dso and --event need --format llvm-profgen or bolt; to filter samples, use --where");
	cli->stream.inputs.labels = own.labels;
	run(cli, &own);
	return cli_finish(cli);
}
