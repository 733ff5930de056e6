/*
 * inputs: the records of all inputs in turn, in order, with samples as complete as was asked.
 *
 * It chains the stages that every command shares, which is why every route gives the same answer.
 * The caller owns the reader; a record is borrowed until the next call.
 */
#pragma once

#include "base/output.h"
#include "base/source.h"
#include "debuginfo/symbols/options.h"
#include "model/machine/machine.h"

struct pd_reader;

/* Borrowed, with all it points to, for the reader's life. */
struct pd_reader_options {
	const char *const *paths;
	size_t path_count;
	struct pd_source *source; /* or NULL: the first input, if it was already peeked at */
	unsigned needs;           /* a set of enum pd_needs */
	struct pd_symbol_options symbols;
	struct pd_output *flush_on_stall; /* or NULL */
};

bool pd_reader_new(struct pd_reader **made, const struct pd_reader_options *options,
		   struct pd_names *names, struct pd_diag *diag);
void pd_reader_free(struct pd_reader *reader);
PD_DEFINE_AUTO(pd_reader)

/* NULL after a failure, or at the end, when the closing warnings have been said. */
const struct pd_record *pd_reader_next(struct pd_reader *reader);

/* Of the input being read, as of the last record. Borrowed until the next PD_START. */
struct pd_machine *pd_reader_machine(struct pd_reader *reader);

/* Whether an input starts as perf.data or lines do, for commands that also read something else. */
bool pd_source_is_stream(struct pd_source *source);
/* A directory has no start to peek at, and can only be a recording. */
bool pd_input_is_directory(const char *path);
