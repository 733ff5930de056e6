#include "common/cli.h"

enum {
	KEY_FROM = CLI_FIRST_OWN_KEY,
	KEY_TO,
	KEY_BY,
	KEY_ARCH,
};

static const struct argp_option options[] = {
	{ "from", KEY_FROM, "EVENT", 0, "Begin a span at each sample of this event", 0 },
	{ "to", KEY_TO, "EVENT", 0, "End the span at the next sample of this event", 0 },
	{ "by", KEY_BY, "FIELD,...", 0,
	  "Pair samples only if these fields are equal (default: tid)", 0 },
	{ "arch", KEY_ARCH, "NAME", 0, "Name system calls as on x86_64, i386, aarch64 or arm", 0 },
	{ 0 },
};

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct pd_span_options *own = state->input;

	switch (key) {
	case KEY_FROM:
		PD_PUSH(own->from.list, value);
		return 0;
	case KEY_TO:
		PD_PUSH(own->to.list, value);
		return 0;
	case KEY_BY:
		PD_PUSH(own->by.list, value);
		return 0;
	case KEY_ARCH:
		own->arch = value;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct cli_command command = {
	.name = "pd-span",
	.arguments = "[FILE...]",
	.help = "Measure system calls, function calls, or the time between two events.\v"
		"Examples:\n"
		"  pd-record -e 'raw_syscalls:*' -- make | pd-span | pd-hist -s call --stats\n"
		"  pd-span calls.data | pd-hist -s 'log2(period)' --order key\n"
		"  pd-span --from block_rq_issue --to block_rq_complete --by dev,sector io.data",
	.takes = CLI_INPUTS | CLI_OUTPUT | CLI_BINARY | CLI_SYMBOLS | CLI_WHERE,
	.options = options,
	.parse = parse,
};

int main(int argc, char **argv)
{
	static struct pd_span_options own = { .is_wanted = true };
	struct cli *cli = cli_parse(&command, argc, argv, &own);

	if (!own.from.list.count != !own.to.list.count ||
	    (own.by.list.count && !own.from.list.count))
		cli_bad_usage("--from and --to must be given together, and --by needs both");
	cli->stream.spans = own;
	cli_pass_records(cli);
	return cli_finish(cli);
}
