/*
 * output: where a command's result goes, and the names that it is spelled with.
 */
#pragma once

#include "common/cli.h"

/* Declare it with PD_LOCAL, as all zeros. */
struct cli_output {
	struct pd_writing to;
};

bool cli_output_open(struct cli_output *output, struct cli *cli);
/* Puts the output in place, unless something failed. */
bool cli_output_finish(struct cli_output *output, struct cli *cli);
void cli_output_release(struct cli_output *output);

/*
 * Pumps the stream into a sink that writes as it goes, frees that, and finishes the output. The
 * sink is NULL if making it failed.
 */
bool cli_write_stream(struct cli_output *output, struct cli *cli, struct pd_sink *sink);
/* The whole job of a command that passes records on, as lines or with -b. */
bool cli_pass_records(struct cli *cli);
