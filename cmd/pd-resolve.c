#include "common/cli.h"

enum {
	KEY_SRCLINE = CLI_FIRST_OWN_KEY,
	KEY_TRACE,
};

static const struct argp_option options[] = {
	{ "srcline", KEY_SRCLINE, NULL, 0, "Add the source line of each sample and of its callers",
	  0 },
	{ "trace", KEY_TRACE, NULL, 0, "Add trace=TEXT: a tracepoint as its print format spells it",
	  0 },
	{ 0 },
};

static error_t parse(int key, char *value, struct argp_state *state)
{
	(void)value;
	if (key != KEY_SRCLINE && key != KEY_TRACE)
		return ARGP_ERR_UNKNOWN;
	*(unsigned *)state->input |=
		key == KEY_TRACE ? PD_NEED_TRACE : PD_NEED_SRCLINE | PD_NEED_FRAME_LINES;
	return 0;
}

static const struct cli_command command = {
	.name = "pd-resolve",
	.arguments = "[FILE...]",
	.help = "Name the function and the stack of each sample, so that its line stands alone.\v"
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
	unsigned needs = PD_NEED_NAMES | PD_NEED_RETRY;
	struct cli *cli = cli_parse(&command, argc, argv, &needs);

	cli->stream.needs = needs;
	cli_pass_records(cli);
	return cli_finish(cli);
}
