#include "common/cli.h"
#include "store/buildids/gather.h"
#include "store/buildids/hits.h"

enum {
	KEY_WITH_HITS = CLI_FIRST_OWN_KEY,
	KEY_MISSING,
};

struct settings {
	enum pd_hits hits;
	bool only_missing;
};

static const struct argp_option options[] = {
	{ "with-hits", KEY_WITH_HITS, "WHAT", OPTION_ARG_OPTIONAL,
	  "List only files that samples fell in; WHAT is 'stack' (any frame, the default) or 'ip' (only the sampled address)",
	  0 },
	{ NULL, 'H', NULL, 0, "The same as --with-hits", 0 },
	{ "missing", KEY_MISSING, NULL, 0, "List only files that this machine lacks", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct settings *settings = state->input;

	if (key == KEY_MISSING)
		settings->only_missing = true;
	else if (key != 'H' && key != KEY_WITH_HITS)
		return ARGP_ERR_UNKNOWN;
	else if (!value || !strcmp(value, "stack"))
		settings->hits = PD_HITS_OF_STACK;
	else if (!strcmp(value, "ip"))
		settings->hits = PD_HITS_OF_IP;
	else
		cli_bad_usage("--with-hits: '%s' is neither 'stack' nor 'ip'", value);
	return 0;
}

static const struct cli_command command = {
	.name = "pd-buildids",
	.arguments = "[FILE...]",
	.help = "List the binaries in a recording as BUILDID PATH, sorted by path.\v"
		"Examples:\n"
		"  pd-buildids perf.data\n"
		"  pd-buildids --with-hits perf.data | pd-archive >symbols.tar.gz\n"
		"  pd-buildids -H --missing perf.data |\n"
		"      ssh web1 pd-archive --allow-empty | pd-archive -x",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS,
	.options = options,
	.parse = parse_option,
};

static bool run(struct cli *cli, const struct settings *settings)
{
	if (!cli_open_output(cli))
		return false;
	PD_LOCAL(pd_build_list) list = { .names = cli->to.names };

	if (!pd_read_builds(&list, &cli->stream.inputs, settings->hits, PD_EMPTY_FAILS, &cli->diag))
		return false;
	pd_say_builds_without_id(
		&list, cli->stream.inputs.symbols.strict ? PD_TOUCHED_BY_CALLER : PD_UNTOUCHED,
		&cli->diag);
	if (settings->only_missing &&
	    !pd_keep_missing(&list, &cli->stream.inputs.symbols, &cli->diag))
		return false;
	return pd_build_list_write(&list, cli->to.output);
}

int main(int argc, char **argv)
{
	struct settings settings = { 0 };
	struct cli *cli = cli_parse(&command, argc, argv, &settings);

	run(cli, &settings);
	return cli_finish(cli);
}
