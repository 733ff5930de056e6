#include "common/cli.h"

#define KEY_OF(criterion) (CLI_FIRST_OWN_KEY + (criterion))

enum {
	KEY_INVERT = KEY_OF(PD_CRITERIA),
	KEY_ROOT_AT,
	KEY_KEEP_FRAMES,
	KEY_DROP_FRAMES,
	KEY_PRUNE,
};

static const struct argp_option options[] = {
	{ NULL, 0, NULL, 0, "Keep a sample if all the conditions that you give are true:", 1 },
	{ "comms", 'c', "LIST", 0, "Its thread has one of these names", 0 },
	{ "comm", 'C', NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "dsos", 'd', "LIST", 0, "It is in one of these binaries (path or short name)", 0 },
	{ "dso", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "symbols", 'S', "LIST", 0, "It is in one of these functions", 0 },
	{ "symbol", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "through", KEY_OF(PD_BY_STACK), "LIST", 0, "One of these functions is in its call stack",
	  0 },
	{ "events", 'e', "LIST", 0, "It belongs to one of these events", 0 },
	{ "event", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "pids", KEY_OF(PD_BY_PID), "LIST", 0, "It belongs to one of these processes", 0 },
	{ "pid", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "tids", KEY_OF(PD_BY_TID), "LIST", 0, "It belongs to one of these threads", 0 },
	{ "tid", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "cpus", KEY_OF(PD_BY_CPU), "LIST", 0, "It was taken on one of these CPUs, such as 0,4-7",
	  0 },
	{ "cpu", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "modes", KEY_OF(PD_BY_MODE), "LIST", 0,
	  "Its mode is one of these: u (user), k (kernel), h, gu, gk", 0 },
	{ "time", KEY_OF(PD_BY_TIME), "FROM,TO", 0,
	  "Its time is in this range, such as 812.5,813 or +1s,+2s or 10%,20%", 0 },
	{ "hide-unresolved", 'U', NULL, 0, "Its symbol is not [unknown]", 0 },
	{ NULL, 0, NULL, 0, "Change how the conditions apply:", 2 },
	{ "invert", KEY_INVERT, NULL, 0, "Keep the samples that do not match", 0 },
	{ "prune", KEY_PRUNE, NULL, 0,
	  "Also remove the threads and mappings that no kept sample needs", 0 },
	{ "regex", 'E', NULL, 0, "Treat each LIST of names as one extended regular expression", 0 },
	{ NULL, 0, NULL, 0, "Edit the call stacks of the samples that are kept:", 3 },
	{ "root-at", KEY_ROOT_AT, "REGEX", 0,
	  "Remove the callers of the outermost function that matches", 0 },
	{ "keep-frames", KEY_KEEP_FRAMES, "REGEX", 0, "Keep only the functions that match", 0 },
	{ "drop-frames", KEY_DROP_FRAMES, "REGEX", 0, "Remove the functions that match", 0 },
	{ 0 },
};

static int criterion_of(int key)
{
	switch (key) {
	case 'c':
	case 'C':
		return PD_BY_COMM;
	case 'd':
		return PD_BY_DSO;
	case 'S':
		return PD_BY_SYMBOL;
	case 'e':
		return PD_BY_EVENT;
	default:
		return key - KEY_OF(0);
	}
}

static bool prunes;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct pd_stream_options *stream = state->input;
	struct pd_select_options *own = &stream->select;
	size_t criterion = criterion_of(key);

	if (key == 'U')
		own->hide_unresolved = true;
	else if (key == 'E')
		own->by_regex = true;
	else if (key == KEY_PRUNE)
		prunes = true;
	else if (key == KEY_INVERT)
		own->invert = true;
	else if (key == KEY_ROOT_AT)
		PD_PUSH(stream->edit.root_at.list, value);
	else if (key == KEY_KEEP_FRAMES)
		PD_PUSH(stream->edit.keep.list, value);
	else if (key == KEY_DROP_FRAMES)
		PD_PUSH(stream->edit.drop.list, value);
	else if (criterion < PD_COUNT(own->arguments))
		PD_PUSH(own->arguments[criterion].list, value);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct cli_command command = {
	.name = "pd-filter",
	.arguments = "[FILE...]",
	.help = "Keep the samples that match your conditions. Other records are passed on."
		"\vA LIST is comma-separated. The item file://PATH reads items from a file.\n\n"
		"Examples:\n"
		"  pd-filter --comms server --symbols file://hot.txt perf.data | pd-hist\n"
		"  pd-filter --through malloc,free perf.data | pd-hist -g\n"
		"  pd-filter --where 'comm == \"nginx\" && period > 5ms' perf.data | pd-hist\n"
		"  pd-filter --keep-frames '^py::' perf.data | pd-flame > python.svg\n"
		"  pd-filter -E --invert --dsos '^libc' perf.data | pd-hist\n"
		"  pd-filter --pids 4242 -b perf.data | perf report -i -",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_BINARY | CLI_SYMBOLS | CLI_WHERE,
	.options = options,
	.parse = parse_option,
};

int main(int argc, char **argv)
{
	static struct pd_stream_options own;
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	own.select.expressions = cli->stream.select.expressions;
	own.select.since = cli->stream.select.since;
	own.select.until = cli->stream.select.until;
	own.inputs = cli->stream.inputs;
	cli->stream = own;
	cli->prunes = prunes;
	cli_pass_records(cli);
	return cli_finish(cli);
}
