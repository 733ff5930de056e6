#include "common/report_options.h"

#define DEFAULT_KEYS "comm,dso,symbol"
#define BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"

enum {
	KEY_PERCENTAGE = CLI_FIRST_REPORT_KEY,
	KEY_CALL_GRAPH,
	KEY_LATENCY,
	KEY_STATS,
	KEY_BRANCHES,
};

static const struct argp_option options[] = {
	CLI_REPORT_OPTIONS(DEFAULT_KEYS, "table (the default), tsv, json, folded or lines"),
	{ "percentage", KEY_PERCENTAGE, "BASE", 0,
	  "relative (the default), or absolute to count filtered-out samples in the total", 0 },
	{ "latency", KEY_LATENCY, NULL, 0, "Rank by elapsed time instead of CPU time", 0 },
	{ NULL, 'g', NULL, 0, "Show a call tree under each row", 0 },
	{ "call-graph", KEY_CALL_GRAPH, "ORDER", 0, "Show call trees in caller or callee order",
	  0 },
	{ "branches", KEY_BRANCHES, NULL, 0,
	  "Count recorded branches instead of samples; use keys such as symbol_to", 0 },
	{ "stats", KEY_STATS, NULL, 0,
	  "Show min, p50, p90, p99 and max of each row's periods or weights", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct cli_report *own = state->input;

	switch (key) {
	case KEY_PERCENTAGE:
		own->view.is_absolute =
			cli_is_second("--percentage", value, "relative", "absolute");
		return 0;
	case KEY_CALL_GRAPH:
		own->view.tree_order = cli_is_second("--call-graph", value, "caller", "callee")
					       ? PD_CALLEES_FIRST
					       : PD_CALLERS_FIRST;
		own->profile.with_traces = true;
		return 0;
	case KEY_BRANCHES:
		own->needs |= PD_NEED_BRANCHES | PD_NEED_EXTRAS;
		return 0;
	case KEY_STATS:
		own->profile.with_spreads = true;
		return 0;
	case KEY_LATENCY:
		own->profile.with_plain_periods = true;
		return 0;
	case 'g':
		own->profile.with_traces = true;
		return 0;
	default:
		return cli_parse_report_option(own, key, value, PD_AS_LINES);
	}
}

static const struct cli_command command = {
	.name = "pd-hist",
	.arguments = "[FILE...]",
	.help = "Show which functions, or other groups of samples, cost the most. "
		"Each event gets its own table."
		"\v" CLI_REPORT_KEYS_HELP "Examples:\n"
		"  pd-hist perf.data\n"
		"  pd-hist --children -g -s symbol --top 10 perf.data\n"
		"  pd-filter --comms server perf.data | pd-hist -s dso,symbol\n"
		"  pd-hist --format folded perf.data | pd-flame > cpu.svg",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS | CLI_WHERE,
	.options = options,
	.parse = parse_option,
};

static bool run(struct cli *cli, struct cli_report *own)
{
	PD_AUTO(pd_profile) profile = NULL;

	own->profile.keys.implied = own->view.format == PD_AS_FOLDED ? "comm"
				    : own->needs & PD_NEED_BRANCHES  ? BRANCH_KEYS
								     : DEFAULT_KEYS;
	cli->stream.needs |= own->needs;
	return pd_view_prepare(&own->view, &own->profile, &cli->diag) && cli_open_output(cli) &&
	       pd_profile_new(&profile, &own->profile, cli->to.names, &cli->diag) &&
	       cli_read_profile(cli, profile, 0, cli->stream.inputs.path_count) &&
	       pd_write_report(profile, &own->view, cli->to.output);
}

int main(int argc, char **argv)
{
	static struct cli_report own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	if (own.profile.with_plain_periods && (own.profile.weight || own.view.is_absolute))
		cli_bad_usage(
			"--latency cannot be combined with --weight or --percentage absolute");
	if (own.profile.with_plain_periods)
		own.profile.weight = PD_LATENCY;
	run(cli, &own);
	return cli_finish(cli);
}
