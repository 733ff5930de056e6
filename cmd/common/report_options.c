#include "common/report_options.h"

#include "profile/ranking.h"

double cli_percent(const char *option, const char *value)
{
	struct pd_text text = pd_text_of(value);
	uint64_t billionths;

	text.length -= pd_text_ends(text, PD_TEXT("%"));
	if (!pd_parse_scaled(text, 9, &billionths))
		cli_bad_usage("%s: '%s' is not a percentage such as 0.5", option, value);
	return (double)billionths / 1e9;
}

bool cli_is_second(const char *option, const char *value, const char *first, const char *second)
{
	if (strcmp(value, first) != 0 && strcmp(value, second) != 0)
		cli_bad_usage("%s: '%s' is neither %s nor %s", option, value, first, second);
	return !strcmp(value, second);
}

error_t cli_parse_report_option(struct cli_report *report, int key, const char *value,
				enum pd_report_format last_format)
{
	struct pd_key_options *keys = &report->profile.keys;

	switch (key) {
	case 's':
		PD_PUSH(keys->sort.list, value);
		return 0;
	case 'p':
		PD_PUSH(keys->parents.list, value);
		return 0;
	case CLI_KEY_TIME_QUANTUM:
		if (!pd_parse_duration(pd_text_of(value), &keys->time_quantum) ||
		    !keys->time_quantum)
			cli_bad_usage("--time-quantum: '%s' is not a time such as 10ms or 1s",
				      value);
		return 0;
	case 'e':
		PD_PUSH(report->profile.events.list, value);
		return 0;
	case CLI_KEY_CHILDREN:
	case CLI_KEY_NO_CHILDREN:
		report->profile.with_children = key == CLI_KEY_CHILDREN;
		return 0;
	case CLI_KEY_WEIGHT:
		report->profile.weight = value;
		return 0;
	case CLI_KEY_ORDER:
		report->view.is_in_key_order = cli_is_second("--order", value, "period", "key");
		return 0;
	case CLI_KEY_TOP:
		report->view.top = cli_number("--top", value, 1, UINT32_MAX);
		return 0;
	case CLI_KEY_PERCENT_LIMIT:
		report->view.percent_limit = cli_percent("--percent-limit", value);
		report->view.has_percent_limit = true;
		return 0;
	case CLI_KEY_FORMAT:
		report->view.format = pd_report_format_of(value);
		if (report->view.format > last_format)
			cli_bad_usage("--format: '%s' is not one of table, tsv, json%s", value,
				      last_format == PD_AS_LINES ? ", folded and lines"
								 : " and folded");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

bool cli_read_profile(struct cli *cli, struct pd_profile *profile, size_t first, size_t count)
{
	return cli_read_through(cli, &profile->sink, profile, first, count);
}

bool cli_read_through(struct cli *cli, struct pd_sink *sink, struct pd_profile *profile,
		      size_t first, size_t count)
{
	struct pd_stream_options stream = cli->stream;
	const char *path = stream.inputs.paths[first];

	stream.inputs.paths += first;
	stream.inputs.path_count = count;
	profile->crew = stream.inputs.crew;
	profile->input_name = count != 1          ? "the inputs"
			      : strcmp(path, "-") ? path
						  : "standard input";
	if (!pd_pump(&stream, sink, profile->keys->names, &cli->diag))
		return false;
	pd_say_findings(profile);
	return true;
}
