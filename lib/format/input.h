/*
 * input: the records of one named input, whichever form its first bytes show it to have.
 */
#pragma once

#include "base/source.h"
#include "format/lines/reader.h"
#include "format/perfdata/reader.h"

/* Set `needs` and `names`; the rest starts as zeros. */
struct pd_input {
	unsigned needs;
	struct pd_names *names;
	struct pd_source *source; /* NULL while nothing is open */
	bool owns_source;
	struct pd_perfdata_reader *binary;
	struct pd_lines_reader *lines;
	const char *directory; /* or NULL */
	char *data_path;
	char *kallsyms; /* the copy in a --kcore directory, or NULL */
};

/* Opens `source`, which is then to be adopted. `path` is borrowed. */
bool pd_input_open(struct pd_input *input, const char *path, struct pd_diag *diag);
/* Starts to read. A source that the input did not open is borrowed. */
bool pd_input_adopt(struct pd_input *input, struct pd_source *source);
/* Moves on to a recording that was joined on with cat. False if there is none. */
bool pd_input_reopen(struct pd_input *input);
/* Leaves the input ready to be opened again. */
void pd_input_close(struct pd_input *input);

/* NULL at the end of a recording or of the lines. */
static inline struct pd_record *pd_input_next(struct pd_input *input)
{
	return input->binary  ? pd_perfdata_next(input->binary)
	       : input->lines ? pd_lines_next(input->lines)
			      : NULL;
}
