/*
 * cli: what all commands have in common: shared options, help, messages and the exit status.
 */
#pragma once

#include "base/diag.h"
#include "stream/pump.h"

#include <argp.h>

enum cli_status {
	CLI_COMPLETE = 0,
	CLI_FAILED = 1,
	CLI_BAD_USAGE = 2,
	CLI_PARTIAL = 3,
};

/* The groups of shared options that a command may take. */
enum cli_takes {
	CLI_INPUTS = 1 << 0, /* FILE..., -i and -j; without it, arguments are the command's own */
	CLI_OUTPUT = 1 << 1,
	CLI_BINARY = 1 << 2,
	CLI_SYMBOLS = 1 << 3,
	CLI_WHERE = 1 << 4,
	CLI_FOLDED = 1 << 5,
};

enum {
	CLI_FIRST_OWN_KEY = 0x100, /* for a command's options that have no letter */
};

struct cli_command {
	const char *name;
	const char *arguments;
	const char *help; /* a summary, then "\v", then the examples */
	unsigned takes;
	const struct argp_option *options;
	argp_parser_t parse; /* state->input is the `own` argument of cli_parse */
};

struct cli {
	struct pd_diag diag;
	struct pd_stream_options stream; /* always has at least one path */
	const char *output;              /* NULL: standard output */
	struct pd_writing to;            /* once the output has been opened */
	bool has_named_inputs;           /* false: the only path is the default one */
	bool binary, prunes;
	bool quiet, verbose;
};

/* Exits after --help or --version, and on bad usage. The result lasts as long as the process. */
struct cli *cli_parse(const struct cli_command *command, int argc, char **argv, void *own);
/* Adds an input file, for a command's own option that works like -i. */
void cli_add_input(const char *path);
_Noreturn void cli_bad_usage(const char *format, ...) PD_PRINTF(1);
/* Parses an option's value as a whole number in the range, or exits with a usage error. */
uint64_t cli_number(const char *option, const char *value, uint64_t least, uint64_t most);

bool cli_open_output(struct cli *cli);
/*
 * Pumps the stream into a sink that writes as it goes, then frees the sink. Pass NULL if creating
 * the sink failed.
 */
bool cli_write_stream(struct cli *cli, struct pd_sink *sink);
/* The whole job of a command that passes records on, as lines or with -b. */
bool cli_pass_records(struct cli *cli);
/* Gives the output file its final name, unless something failed. cli_finish calls it. */
void cli_close_output(struct cli *cli);

/* Prints the failure, if there was one, and gives the exit status. */
enum cli_status cli_finish(struct cli *cli);
