/*
 * stream: the two ends that every command which reads a stream has.
 */
#pragma once

#include "common/cli.h"

/* All zeros is closed. Declare it with PD_LOCAL. */
struct cli_stream {
	struct pd_names *names;
	struct pd_output *output;
	struct pd_reader *reader;
};

/* The output, and the names unless they were needed earlier, to check the options. */
bool cli_stream_open(struct cli_stream *stream, struct cli *cli);
/* The reader, which flushes the output whenever its input stalls. */
bool cli_stream_read(struct cli_stream *stream, struct cli *cli, unsigned needs);
/* Puts the output in place, unless something failed. */
bool cli_stream_finish(struct cli_stream *stream, struct cli *cli);
void cli_stream_release(struct cli_stream *stream);

/* The whole job of a command that passes every record on, as lines or with -b. */
bool cli_pass_records(struct cli *cli, unsigned needs);
