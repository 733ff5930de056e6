/*
 * view: which rows of a profile or a diff are shown, in what form, and the writer of each form.
 */
#pragma once

#include "format/format.h"
#include "profile/diff/comparison.h"

enum pd_report_format {
	PD_AS_TABLE,
	PD_AS_TSV,
	PD_AS_JSON,
	PD_AS_FOLDED,
	PD_AS_LINES,
	PD_REPORT_FORMATS,
};

enum pd_tree_order {
	PD_USUAL_ORDER, /* callers first with children, else callees, as in perf */
	PD_CALLERS_FIRST,
	PD_CALLEES_FIRST,
};

struct pd_view {
	enum pd_report_format format;
	uint64_t top; /* rows for each event; 0 for all */
	bool has_percent_limit;
	double percent_limit;
	bool is_in_key_order;
	bool is_absolute; /* shares are of the total before filtering */
	enum pd_tree_order tree_order;
};

/* PD_REPORT_FORMATS if there is none of that name. */
enum pd_report_format pd_report_format_of(const char *name);

/* Sets what the format asks of a profile, and warns of the options that it cannot show. */
bool pd_view_prepare(const struct pd_view *view, struct pd_profile_options *options,
		     struct pd_diag *diag);

enum pd_key_order pd_view_key_order(const struct pd_view *view);
/* The total period that an event's shares are relative to. */
uint64_t pd_view_whole(const struct pd_view *view, const struct pd_profile *profile, pd_name event);
/* Sorts the rows, whose weights must be set, and shortens the section to those that are shown. */
void pd_view_arrange(const struct pd_view *view, struct pd_event_rows *section, uint64_t whole);

/*
 * These rank the rows, and write them in the view's format. The first uses up the profile's traces.
 * The second drops rows from the diff's ranking.
 */
bool pd_write_report(struct pd_profile *profile, const struct pd_view *view,
		     struct pd_output *output);
bool pd_write_diff(struct pd_diff *diff, const struct pd_comparison *comparison,
		   const struct pd_view *view, struct pd_output *output);

/* The default event's rows as folded stacks. `pairs`, if set, has two numbers for each row. */
bool pd_write_folded(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     const uint64_t *pairs, struct pd_output *output);
/* Writes count= samples that add up to the same rows again. Rows not shown go into #dropped. */
bool pd_write_totals(const struct pd_profile *profile, const struct pd_ranking *ranking,
		     struct pd_output *output);

/* Lists the fields that its input can have or, with no records, all that pd knows. */
struct pd_sink *pd_field_list_new(const struct pd_writing *writing);
/* Summarises each input in a few lines. */
struct pd_sink *pd_summary_new(const struct pd_writing *writing);
