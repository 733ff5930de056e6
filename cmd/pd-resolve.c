#include "common/cli.h"
#include "stream/resolve/symbol_list.h"

enum {
	KEY_SRCLINE = CLI_FIRST_OWN_KEY,
	KEY_TRACE,
	KEY_LIST_SYMBOLS,
};

struct own {
	unsigned needs;
	bool lists_symbols;
};

static const struct argp_option options[] = {
	{ "srcline", KEY_SRCLINE, NULL, 0, "Add the source line of each sample and of its callers",
	  0 },
	{ "trace", KEY_TRACE, NULL, 0, "Add trace=TEXT, the formatted text of a tracepoint", 0 },
	{ "list-symbols", KEY_LIST_SYMBOLS, NULL, 0,
	  "List every function in the mapped files, instead of resolving samples", 0 },
	{ 0 },
};

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct own *own = state->input;

	(void)value;
	if (key == KEY_LIST_SYMBOLS)
		own->lists_symbols = true;
	else if (key == KEY_SRCLINE)
		own->needs |= PD_NEED_SRCLINE | PD_NEED_FRAME_LINES;
	else if (key == KEY_TRACE)
		own->needs |= PD_NEED_TRACE;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct cli_command command = {
	.name = "pd-resolve",
	.arguments = "[FILE...]",
	.help = "Look up the function and call stack of each sample, ready for grep or awk.\v"
		"Examples:\n"
		"  pd-resolve perf.data | grep -w malloc | pd-hist\n"
		"  pd-resolve --inline --srcline perf.data > resolved.pd\n"
		"  pd-resolve -b -o portable.data perf.data",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_BINARY | CLI_SYMBOLS,
	.options = options,
	.parse = parse,
};

int main(int argc, char **argv)
{
	struct own own = { 0 };
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	if (own.lists_symbols && (own.needs || cli->binary))
		cli_bad_usage("--list-symbols cannot be used with --srcline, --trace or -b");
	if (!own.lists_symbols) {
		cli->stream.needs = own.needs | PD_NEED_NAMES | PD_NEED_RETRY;
		cli_pass_records(cli);
	} else if (cli_open_output(cli)) {
		cli_write_stream(cli, pd_symbol_list_new(&cli->to, &cli->stream.inputs.symbols));
	}
	return cli_finish(cli);
}
