#include "annotate/annotate.h"
#include "common/report_options.h"

enum {
	KEY_SOURCE = CLI_FIRST_REPORT_KEY,
	KEY_ASM,
	KEY_SOURCE_DIR,
	KEY_SYNTAX,
	KEY_CONTEXT,
};

enum {
	USUAL_CONTEXT = 3
};

struct own {
	struct cli_report report;
	struct pd_annotate_options annotate;
};

static const struct argp_option options[] = {
	{ "symbols", 'S', "LIST", 0, "Show these functions instead of the hottest", 0 },
	{ "symbol", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "regex", 'E', NULL, 0, "Treat each LIST as an extended regular expression", 0 },
	{ "top", CLI_KEY_TOP, "N", 0, "Show the N hottest functions of each event (default: 5)",
	  0 },
	{ "event", 'e', "LIST", 0, "Show only these events", 0 },
	{ "events", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "weight", CLI_KEY_WEIGHT, "FIELD", 0, "Sum FIELD instead of the period", 0 },
	{ "source", KEY_SOURCE, NULL, 0,
	  "List source lines (the default if the source file is found)", 0 },
	{ "asm", KEY_ASM, NULL, 0, "List instructions (with --source, below their source lines)",
	  0 },
	{ "source-dir", KEY_SOURCE_DIR, "DIR", 0, "Look for source files under DIR first", 0 },
	{ "syntax", KEY_SYNTAX, "NAME", 0, "x86 syntax: att (the default) or intel", 0 },
	{ "percent-limit", CLI_KEY_PERCENT_LIMIT, "P", 0,
	  "Collapse rows below P percent of their function (default: 0.5); 0 shows all", 0 },
	{ "context", KEY_CONTEXT, "N", 0, "Show N rows around each hot row (default: 3)", 0 },
	{ "format", CLI_KEY_FORMAT, "FORMAT", 0, "table (the default), tsv or json", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct own *own = state->input;

	switch (key) {
	case 'S':
		PD_PUSH(own->annotate.symbols.list, value);
		return 0;
	case 'E':
		own->annotate.by_regex = true;
		return 0;
	case KEY_SOURCE:
		own->annotate.wants_source = true;
		return 0;
	case KEY_ASM:
		own->annotate.wants_instructions = true;
		return 0;
	case KEY_SOURCE_DIR:
		PD_PUSH(own->annotate.source_folders.list, value);
		return 0;
	case KEY_SYNTAX:
		own->annotate.is_intel_syntax = cli_is_second("--syntax", value, "att", "intel");
		return 0;
	case KEY_CONTEXT:
		own->annotate.context = cli_number("--context", value, 0, UINT32_MAX);
		return 0;
	case CLI_KEY_FORMAT:
		own->report.view.format = pd_report_format_of(value);
		if (own->report.view.format > PD_AS_JSON)
			cli_bad_usage("--format: '%s' is not one of table, tsv and json", value);
		return 0;
	default:
		return cli_parse_report_option(&own->report, key, value, PD_AS_JSON);
	}
}

static const struct cli_command command = {
	.name = "pd-annotate",
	.arguments = "[FILE...]",
	.help = "Show the cost of each source line or instruction of a function."
		"\vExamples:\n"
		"  pd-annotate perf.data\n"
		"  pd-annotate -S parse --source-dir ~/src/server perf.data\n"
		"  pd-annotate --asm --top 1 perf.data\n"
		"  pd-filter --through handle_request perf.data | pd-annotate --format tsv --source",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS | CLI_WHERE,
	.options = options,
	.parse = parse_option,
};

int main(int argc, char **argv)
{
	static struct own own = { .annotate.context = USUAL_CONTEXT };
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	own.annotate.profile = own.report.profile;
	own.annotate.view = own.report.view;
	if (cli_open_output(cli))
		pd_annotate(&own.annotate, &cli->stream, cli->to.output, cli->to.names, &cli->diag);
	return cli_finish(cli);
}
