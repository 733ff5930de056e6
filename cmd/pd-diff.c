#include "common/report_options.h"

#define DEFAULT_KEYS "symbol"

enum {
	KEY_FAIL_ABOVE = CLI_FIRST_REPORT_KEY,
	KEY_FAIL_SHIFT,
	KEY_BEFORE,
	KEY_AFTER,
	KEY_NORMALIZE,
	KEY_PER,
	KEY_MIN_SAMPLES,
	STATUS_ABOVE_LIMIT = 4,
};

struct own_options {
	struct cli_report report;
	struct pd_comparison_options comparison;
	PD_VEC(bool) is_after; /* for each input of --before and --after */
	size_t after_count;
	bool has_limit, has_shift_limit, has_least_samples;
	double limit, shift_limit;
};

static const struct argp_option options[] = {
	CLI_REPORT_OPTIONS(DEFAULT_KEYS, "table (the default), tsv, json or folded"),
	{ "before", KEY_BEFORE, "FILE", 0, "Add a run from before the change (repeatable)", 0 },
	{ "after", KEY_AFTER, "FILE", 0, "Add a run from after the change (repeatable)", 0 },
	{ "normalize", KEY_NORMALIZE, NULL, 0, "Compare shares, as if the totals were equal", 0 },
	{ "per", KEY_PER, "BEFORE,AFTER", 0,
	  "Compare the cost per unit of work, given the number of units that each side did", 0 },
	{ "min-samples", KEY_MIN_SAMPLES, "N", 0, "Exit 3 if a side has fewer than N samples", 0 },
	{ "fail-shift", KEY_FAIL_SHIFT, "POINTS", 0,
	  "Exit 4 if a row's share grew by more than POINTS percentage points, unless that is noise",
	  0 },
	{ "fail-above", KEY_FAIL_ABOVE, "PERCENT", 0,
	  "Exit 4 if a row or total grew by more than PERCENT of the total before, unless that is noise",
	  0 },
	{ 0 },
};

static struct pd_work parse_work(const char *value)
{
	struct pd_text before, after = pd_text_of(value);
	struct pd_work work;

	pd_text_split(&after, ',', &before);
	if (!pd_parse_number(pd_without_spaces(before), &work.before) ||
	    !pd_parse_number(pd_without_spaces(after), &work.after) ||
	    PD_MIN(work.before, work.after) < 1e-9L || PD_MAX(work.before, work.after) > UINT64_MAX)
		cli_bad_usage("--per: '%s' is not two positive amounts of work, such as 1200,2150",
			      value);
	return work;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct own_options *own = state->input;

	switch (key) {
	case KEY_FAIL_ABOVE:
		own->limit = cli_percent("--fail-above", value);
		own->has_limit = true;
		return 0;
	case KEY_FAIL_SHIFT:
		own->shift_limit = cli_percent("--fail-shift", value);
		own->has_shift_limit = true;
		return 0;
	case KEY_BEFORE:
	case KEY_AFTER:
		cli_add_input(value);
		PD_PUSH(own->is_after, key == KEY_AFTER);
		own->after_count += key == KEY_AFTER;
		return 0;
	case KEY_NORMALIZE:
		own->comparison.normalizes = true;
		return 0;
	case KEY_PER:
		PD_PUSH(own->comparison.work, parse_work(value));
		return 0;
	case KEY_MIN_SAMPLES:
		own->comparison.least_samples = cli_number("--min-samples", value, 0, UINT64_MAX);
		own->has_least_samples = true;
		return 0;
	default:
		return cli_parse_report_option(&own->report, key, value, PD_AS_FOLDED);
	}
}

static const struct cli_command command = {
	.name = "pd-diff",
	.arguments = "BEFORE AFTER\n--before FILE... --after FILE...",
	.help = "Compare profiles from before and after a change, largest difference first."
		"\v" CLI_REPORT_KEYS_HELP "Examples:\n"
		"  pd-diff old.data new.data\n"
		"  pd-diff --children --fail-above 5 baseline.pd perf.data\n"
		"  pd-diff --fail-above 5 --before=old{1..10}.data --after=new{1..10}.data\n"
		"  pd-diff --per 81000,143000 old.data new.data\n"
		"  pd-diff --format folded old.data new.data | pd-flame > change.svg",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS | CLI_WHERE,
	.options = options,
	.parse = parse_option,
};

static void check_usage(const struct cli *cli, struct own_options *own)
{
	const struct pd_input_options *inputs = &cli->stream.inputs;
	size_t pairs = own->comparison.work.count, from_standard_input = 0;

	own->comparison.by_runs = own->is_after.count;
	if (!own->comparison.by_runs) {
		PD_PUSH(own->is_after, false);
		PD_PUSH(own->is_after, true);
		own->after_count = 1;
	} else if (!own->has_least_samples) {
		own->comparison.least_samples = 1;
	}
	size_t before_count = own->is_after.count - own->after_count;

	if (inputs->path_count != own->is_after.count || !before_count || !own->after_count)
		cli_bad_usage(
			own->comparison.by_runs
				? "give at least one run of each side, and put --before or --after in front of every FILE"
				: "name two inputs, BEFORE and AFTER");
	if (PD_MAX(before_count, own->after_count) > PD_MAX_RUNS)
		cli_bad_usage("too many runs on one side; the limit is %d", PD_MAX_RUNS);
	for (size_t i = 0; i < inputs->path_count; i++)
		from_standard_input += !strcmp(inputs->paths[i], "-");
	if (from_standard_input > 1)
		cli_bad_usage("only one input can be standard input");
	if (pairs && own->comparison.normalizes)
		cli_bad_usage("give --per or --normalize, not both");
	if (pairs > 1 && (pairs != before_count || pairs != own->after_count))
		cli_bad_usage("give --per once, or once for each pair of runs");
}

static bool read_runs(struct cli *cli, const struct own_options *own, struct pd_diff *diff)
{
	struct pd_diff_run *next[] = { diff->runs.items, diff->runs.items + diff->before_count };

	for (size_t i = 0; i < own->is_after.count; i++) {
		struct pd_diff_run *run = next[own->is_after.items[i]]++;

		if (!cli_read_through(cli, &run->sink, run->profile, i, 1))
			return false;
	}
	return true;
}

static bool shifts_too_far(const struct pd_diff *diff, const struct own_options *own)
{
	struct pd_comparison_options of_shares = { .by_runs = own->comparison.by_runs,
						   .normalizes = true };
	PD_AUTO(pd_comparison) shares = pd_comparison_new(diff, &of_shares);

	return pd_comparison_exceeds(shares, "--fail-shift", own->shift_limit);
}

static bool run(struct cli *cli, struct own_options *own, bool *is_above_limit)
{
	struct cli_report *report = &own->report;
	PD_AUTO(pd_diff) diff = NULL;

	report->profile.keys.implied = report->view.format == PD_AS_FOLDED ? "stack" : DEFAULT_KEYS;
	if (!pd_view_prepare(&report->view, &report->profile, &cli->diag) ||
	    !cli_open_output(cli) ||
	    !pd_diff_new(&diff, own->is_after.count - own->after_count, own->after_count,
			 &report->profile, cli->to.names, &cli->diag) ||
	    !read_runs(cli, own, diff))
		return false;
	pd_diff_join(diff, pd_view_key_order(&report->view));
	PD_AUTO(pd_comparison) comparison = pd_comparison_new(diff, &own->comparison);

	pd_say_doubts(comparison, !own->has_shift_limit);
	*is_above_limit =
		own->has_limit && pd_comparison_exceeds(comparison, "--fail-above", own->limit);
	*is_above_limit |= own->has_shift_limit && shifts_too_far(diff, own);
	return pd_write_diff(diff, comparison, &report->view, cli->to.output);
}

int main(int argc, char **argv)
{
	static struct own_options own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);
	bool is_above_limit = false;

	check_usage(cli, &own);
	run(cli, &own, &is_above_limit);
	int status = cli_finish(cli);

	return status == CLI_COMPLETE && is_above_limit ? STATUS_ABOVE_LIMIT : status;
}
