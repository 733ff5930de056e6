/*
 * inputs: the first stage. It gives the records of all inputs one after another, whatever their
 * formats, and keeps track of each one's threads, mappings and events in `record->input`.
 */
#pragma once

#include "base/task.h"
#include "debuginfo/symbol_options.h"
#include "format/format.h"
#include "format/perfdata/digest.h"
#include "model/labels.h"
#include "model/tally.h"

/* Borrowed, with all it points to, for the stage's life. */
struct pd_input_options {
	const char *const *paths;
	size_t path_count;
	struct pd_source *source; /* or NULL: the first input, if it was already peeked at */
	bool merges;              /* by time, instead of reading them in turn */
	bool reads_on;            /* continue after an input that cannot be read */
	pd_label_list labels;
	enum pd_folded_form folded_form;
	struct pd_symbol_options symbols;
	struct pd_output *flush_on_stall; /* or NULL */
	struct pd_crew *crew;
};

struct pd_stage *pd_inputs_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag);
/*
 * Returns true if no sample of that file is wanted. The file is then not read, and its totals are
 * passed on as dropped.
 */
typedef bool pd_digest_judge(void *context, const struct pd_digest *digest);
/*
 * Installs that test, which may be asked about a file more than once. `unread` then counts the
 * files that it has ruled out. The stage must be one that does not merge.
 */
void pd_inputs_ask_first(struct pd_stage *stage, pd_digest_judge *rules_out, void *context,
			 size_t *unread);

/* For lanes. The reader of the perf.data being read, unless its samples need more done here. */
struct pd_stage *pd_inputs_bare_reader(struct pd_stage *stage);
const struct pd_input *pd_inputs_current(const struct pd_stage *stage);
/* Adds samples that were taken straight from that reader. */
void pd_inputs_count(struct pd_stage *stage, struct pd_tally taken);

/* A directory has no start to peek at, and can only be a recording. */
bool pd_input_is_directory(const char *path);
