/*
 * listing: one function as rows of source lines or of instructions, each with its cost.
 *
 * The caller owns a listing, which borrows the function and the source files.
 */
#pragma once

#include "annotate/machine_code.h"
#include "annotate/sources.h"

struct pd_annotated_row {
	struct pd_tally self, children;
	pd_name srcline;
	pd_name inlined;                   /* the innermost function there */
	const struct pd_source_file *file; /* NULL without a line, or without `sources` */
	uint32_t line;
	uint32_t block; /* related adjacent rows share a block number */
	uint64_t address;
	pd_name instruction;
};

struct pd_annotation {
	const struct pd_hit_function *function;
	bool is_of_instructions;
	PD_VEC(struct pd_annotated_row) rows;
};

void pd_annotation_release(struct pd_annotation *listing);

/*
 * With `sources`, each row gets its source file. Without `with_inlined`, inlined code is shown as
 * the function's own.
 */
struct pd_annotation pd_list_instructions(struct pd_machine_code *code, struct pd_sources *sources,
					  bool with_inlined, struct pd_names *names);
/* The function's own lines come first, and then those of each inlined function that has a cost. */
struct pd_annotation pd_list_lines(const struct pd_costs *costs, struct pd_machine_code *code,
				   struct pd_sources *sources);

/* The rest are helpers for the two functions above. */

/* Steps outwards through the lines at an address: the innermost, then those of inlined calls. */
struct pd_line_walk {
	pd_name srcline;  /* may be PD_UNKNOWN */
	pd_name function; /* the inlined function; PD_NONE for the listed one */
	pd_name next_site;
	struct pd_inlined inlined;
};

/*
 * Starts a walk. For a caller, the debug information is preferred to the input's line, which may be
 * that of an inlined call.
 */
struct pd_line_walk pd_innermost_line(const struct pd_hit_function *function, struct pd_site site);
bool pd_step_outwards(struct pd_line_walk *walk);
uint32_t pd_first_line_of(const struct pd_hit_function *function);
/* Splits FILE:LINE and returns FILE. `*line` is 0 if the text has another form. */
struct pd_text pd_split_srcline(struct pd_text srcline, uint32_t *line);
