#include "common/cli.h"

#include "view/flame/svg.h"

enum {
	KEY_INVERTED = CLI_FIRST_OWN_KEY,
	KEY_TITLE,
	KEY_WIDTH,
	KEY_MIN_WIDTH,
	KEY_UNIT,
	KEY_WEIGHT,
	KEY_NO_SCRIPT,
};

struct options {
	struct pd_profile_options profile;

	struct pd_flame_style style;
};

static const struct argp_option option_list[] = {
	{ "event", 'e', "EVENT", 0, "Show this event (default: the one that pd-hist shows first)",
	  0 },
	{ "inverted", KEY_INVERTED, NULL, 0, "Draw the outermost callers at the top", 0 },
	{ "title", KEY_TITLE, "TEXT", 0, "Use TEXT as the title", 0 },
	{ "width", KEY_WIDTH, "PIXELS", 0, "Use a fixed width (default: fill the window)", 0 },
	{ "min-width", KEY_MIN_WIDTH, "N[%]", 0,
	  "Omit boxes narrower than N pixels, or N% of the total", 0 },
	{ "unit", KEY_UNIT, "NAME", 0, "Set the values' unit; ns shows them as times", 0 },
	{ "weight", KEY_WEIGHT, "FIELD", 0, "Sum FIELD instead of the period", 0 },
	{ "no-script", KEY_NO_SCRIPT, NULL, 0,
	  "Write a smaller, static image without zoom or search", 0 },
	{ 0 },
};

static void parse_min_width(struct pd_flame_style *style, const char *value)
{
	struct pd_text text = pd_text_of(value);
	uint64_t billionths;

	style->has_min_width = true;
	style->min_width_is_percent = pd_text_ends(text, PD_TEXT("%"));
	text.length -= style->min_width_is_percent;
	if (!pd_parse_scaled(text, 9, &billionths))
		cli_bad_usage("--min-width: '%s' is not a width such as 2 or 0.5%%", value);
	style->min_width = (double)billionths / 1e9;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'e':
		PD_PUSH(options->profile.events.list, value);
		return 0;
	case KEY_INVERTED:
		options->style.is_inverted = true;
		return 0;
	case KEY_TITLE:
		options->style.title = value;
		return 0;
	case KEY_WIDTH:
		options->style.width = cli_number("--width", value, 200, 100000);
		return 0;
	case KEY_MIN_WIDTH:
		parse_min_width(&options->style, value);
		return 0;
	case KEY_UNIT:
		options->style.unit = value;
		return 0;
	case KEY_WEIGHT:
		options->profile.weight = value;
		return 0;
	case KEY_NO_SCRIPT:
		options->style.omits_script = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct cli_command command = {
	.name = "pd-flame",
	.arguments = "[FILE...]",
	.help = "Draw a profile as a flame graph in one SVG file.\v"
		"Examples:\n"
		"  pd-flame perf.data > cpu.svg\n"
		"  pd-hist --format folded perf.data | grep parse | pd-flame -o parse.svg\n"
		"  pd-diff --format folded before.data after.data | pd-flame > change.svg",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_SYMBOLS | CLI_WHERE | CLI_FOLDED,
	.options = option_list,
	.parse = parse_option,
};

static bool run(struct cli *cli, const struct options *options)
{
	PD_AUTO(pd_flame_stacks) stacks = NULL;

	if (!cli_open_output(cli) ||
	    !pd_flame_stacks_new(&stacks, &options->profile, cli->to.names, &cli->diag))
		return false;
	stacks->profile->crew = cli->to.crew;
	if (!pd_pump(&cli->stream, &stacks->sink, cli->to.names, &cli->diag))
		return false;
	if (cli->stream.inputs.folded_form == PD_FOLDED_DIFF &&
	    stacks->source != PD_FLAME_OF_DIFF && stacks->graphs.items[0].event)
		return pd_fail_usage(
			&cli->diag,
			"--diff reads the output of pd-diff --format folded, not a stream");
	return pd_write_flame(cli->to.output, stacks, &options->style, cli->to.names);
}

int main(int argc, char **argv)
{
	static struct options options;
	struct cli *cli = cli_parse(&command, argc, argv, &options);

	run(cli, &options);

	return cli_finish(cli);
}
