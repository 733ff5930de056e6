#include "common/report_options.h"

#define DEFAULT_KEYS "symbol"

enum {
	KEY_FAIL_ABOVE = CLI_FIRST_REPORT_KEY,
	STATUS_ABOVE_LIMIT = 4,
};

struct own_options {
	struct cli_report report;
	bool has_limit;
	double limit;
};

static const struct argp_option options[] = {
	CLI_REPORT_OPTIONS(DEFAULT_KEYS, "table (the default), tsv, json or folded"),
	{ "fail-above", KEY_FAIL_ABOVE, "PERCENT", 0,
	  "Exit 4 if a row or a total grew, beyond noise, by more than this share of BEFORE", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct own_options *own = state->input;

	if (key != KEY_FAIL_ABOVE)
		return cli_parse_report_option(&own->report, key, value, PD_AS_FOLDED);
	own->limit = cli_percent("--fail-above", value);
	own->has_limit = true;
	return 0;
}

static const struct cli_command command = {
	.name = "pd-diff",
	.arguments = "BEFORE AFTER",
	.help = "Compare two streams, largest change in period first."
		"\v" CLI_REPORT_KEYS_HELP "Examples:\n"
		"  pd-diff old.data new.data\n"
		"  pd-diff --children --fail-above 5 baseline.pd perf.data\n"
		"  pd-diff --format folded old.data new.data | pd-flame > change.svg",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS | CLI_WHERE,
	.options = options,
	.parse = parse_option,
};

static bool run(struct cli *cli, struct own_options *own, bool *is_above_limit)
{
	struct cli_report *report = &own->report;
	bool as_folded = report->view.format == PD_AS_FOLDED;
	PD_AUTO(pd_profile) before = NULL;
	PD_AUTO(pd_profile) after = NULL;

	report->profile.keys.implied = as_folded ? "stack" : DEFAULT_KEYS;
	if (!pd_view_prepare(&report->view, &report->profile, &cli->diag) ||
	    !cli_open_output(cli) ||
	    !pd_profile_new(&before, &report->profile, cli->to.names, &cli->diag) ||
	    !pd_profile_new(&after, &report->profile, cli->to.names, &cli->diag) ||
	    !cli_read_profile(cli, before, 0, 1) || !cli_read_profile(cli, after, 1, 1))
		return false;
	PD_AUTO(pd_diff) diff = pd_diff_new(before, after, pd_view_key_order(&report->view));

	*is_above_limit = own->has_limit && pd_diff_exceeds(diff, own->limit);
	return pd_write_diff(diff, &report->view, cli->to.output);
}

int main(int argc, char **argv)
{
	static struct own_options own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);
	bool is_above_limit = false;

	if (cli->stream.inputs.path_count != 2)
		cli_bad_usage("name two inputs, BEFORE and AFTER");
	if (!strcmp(cli->stream.inputs.paths[0], "-") && !strcmp(cli->stream.inputs.paths[1], "-"))
		cli_bad_usage("only one of BEFORE and AFTER can be standard input");
	run(cli, &own, &is_above_limit);
	int status = cli_finish(cli);

	return status == CLI_COMPLETE && is_above_limit ? STATUS_ABOVE_LIMIT : status;
}
