/*
 * format: the table of data formats, and the arguments of every format's reader and writer.
 */
#pragma once

#include "base/output.h"
#include "base/source.h"
#include "base/task.h"
#include "model/stage.h"

/* How many numbers end each line of folded stacks. */
enum pd_folded_form {
	PD_FOLDED_EITHER,
	PD_FOLDED_PLAIN,
	PD_FOLDED_DIFF,
};

/* A reader's arguments. What they point to is borrowed for the reader's life. The struct is not. */
struct pd_reading {
	struct pd_source *source; /* the reader reports through its diag */
	const char *directory;    /* the directory of a directory recording, or NULL */
	unsigned needs;           /* a set of enum pd_needs; a reader may give more */
	enum pd_folded_form folded_form;
	struct pd_names *names;
	struct pd_crew *crew;
	struct pd_unpacker *early_unpacker; /* or NULL; it may have begun on this input */
};

/* The same for a writer. The caller finishes the output after the writer. */
struct pd_writing {
	struct pd_output *output; /* the writer reports through its diag */
	bool has_unwound_stacks;  /* the stream's copied stacks have been unwound */
	bool has_several_inputs;
	int compression_level; /* of perf.data; 0 for none */
	struct pd_names *names;
	struct pd_crew *crew;
};

struct pd_data_format {
	const char *name;
	/*
	 * Whether an input that starts with these bytes has this format. It is called again as more
	 * arrives, so that a live stream is not delayed. With `is_last`, `start` is the whole
	 * input, or 64 KiB and at least one whole line.
	 */
	bool (*recognises)(struct pd_text start, bool is_last);
	/*
	 * The reader gives PD_START first, and PD_END last unless the input was truncated or
	 * malformed.
	 */
	struct pd_stage *(*read)(const struct pd_reading *reading);
	/* NULL, having failed the diag, if it cannot write there. */
	struct pd_sink *(*write)(const struct pd_writing *writing);
};

#define PD_FORMAT_PERF_DATA "perf.data"
#define PD_FORMAT_LINES "lines"

/* NULL if there is none. A format that is only read, or only written, lacks those members. */
const struct pd_data_format *pd_data_format_named(const char *name);
/* Peeks at the source's start. NULL if it is of no known format. */
const struct pd_data_format *pd_data_format_of(struct pd_source *source);

/* The functions in the table. */
struct pd_stage *pd_perfdata_reader_new(const struct pd_reading *reading);
struct pd_stage *pd_pprof_reader_new(const struct pd_reading *reading);
struct pd_sink *pd_pprof_writer_new(const struct pd_writing *writing);
struct pd_sink *pd_script_writer_new(const struct pd_writing *writing);
bool pd_starts_as_script(struct pd_text start, bool is_last);
struct pd_stage *pd_script_reader_new(const struct pd_reading *reading);
struct pd_stage *pd_folded_reader_new(const struct pd_reading *reading);
bool pd_starts_as_folded(struct pd_text start, bool is_last);
