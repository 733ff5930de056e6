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
	const struct pd_source_file *file; /* NULL if it has no line, or none was sought */
	uint32_t line;
	uint32_t block; /* the rows of a block belong together, and follow one another */
	uint64_t address;
	pd_name instruction;
};

struct pd_annotation {
	const struct pd_hit_function *function;
	bool is_of_instructions;
	PD_VEC(struct pd_annotated_row) rows;
};

void pd_annotation_release(struct pd_annotation *listing);

/* With `sources`, the rows get their files. Without `with_inlined`, all are the function's own. */
struct pd_annotation pd_list_instructions(struct pd_machine_code *code, struct pd_sources *sources,
					  bool with_inlined, struct pd_names *names);
/* The function's own lines come first, and then those of each inlined function that has a cost. */
struct pd_annotation pd_list_lines(const struct pd_costs *costs, struct pd_machine_code *code,
				   struct pd_sources *sources);

/* The rest is for those two. */

/* Steps outwards through the lines at an address: the innermost, then those of inlined calls. */
struct pd_line_walk {
	pd_name srcline;  /* may be PD_UNKNOWN */
	pd_name function; /* whose line that is; PD_NONE for the one that is listed */
	pd_name next_site;
	struct pd_inlined inlined;
};

/* The input's line of a caller may be that of an inlined call, so there the file comes first. */
struct pd_line_walk pd_innermost_line(const struct pd_hit_function *function, struct pd_site site);
bool pd_step_outwards(struct pd_line_walk *walk);
uint32_t pd_first_line_of(const struct pd_hit_function *function);
/* Of FILE:LINE. The line is 0 if the text is not that. */
struct pd_text pd_split_srcline(struct pd_text srcline, uint32_t *line);
