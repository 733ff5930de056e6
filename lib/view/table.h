/*
 * table: rows of figures and keys, as an aligned table, tab-separated values or JSON.
 *
 * The caller owns the table and fills in its first group of members, which are borrowed.
 */
#pragma once

#include "view/terminal.h"
#include "view/view.h"

enum {
	PD_MAX_FIGURES = 16
};

struct pd_table {
	struct pd_output *output;
	enum pd_report_format format;
	const struct pd_profile *profile;
	const char *figure_names; /* tab-separated */
	/* Appends a row's figures, tab-separated. In JSON they are not quoted, and "-" is null. */
	enum pd_colour (*put_figures)(void *context, uint32_t row, struct pd_buf *out);
	void (*put_below)(void *context, uint32_t row); /* in a table; may be NULL */
	void *context;
	struct pd_crew *crew; /* NULL, unless `put_figures` may be called on any thread */

	struct pd_terminal terminal;
	struct pd_table_widths {
		size_t of[PD_MAX_FIGURES + PD_STATISTICS + PD_MAX_KEYS];
	} widths;
	size_t figure_count;
	struct pd_buf cells;
	struct pd_buf all_figure_names; /* with those of --stats */
};

void pd_table_start(struct pd_table *table);
/* In a table, the caller has written the section's heading, as lines that start with '#'. */
bool pd_table_put(struct pd_table *table, const struct pd_event_rows *section);
void pd_table_release(struct pd_table *table);

/* For headings: a sum of periods with its unit, or the time that it stands for. */
void pd_put_period(struct pd_buf *out, struct pd_text unit, uint64_t period);
/* For cells: three significant digits, as in 1.25 ms. */
void pd_put_duration(struct pd_buf *out, uint64_t nanoseconds);
