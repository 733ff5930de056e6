#include "annotate/page.h"

#include "base/escape.h"
#include "view/table.h"

#include <inttypes.h>

#define USUAL_PERCENT_LIMIT 0.5

enum {
	TAB_WIDTH = 8,
	FIGURE_WIDTH = 9,
	WIDEST_PLACE = 28,
	WIDEST_INLINED = 80,
	NARROWEST_TEXT = 24,
};

struct page {
	const struct pd_annotation *listing;
	const struct pd_profile *profile;
	const struct pd_annotate_options *options;
	const struct pd_names *names;
	struct pd_terminal terminal;
	struct pd_buf *out;
	int number_width, place_width;       /* of addresses or line numbers, and of FILE:LINE */
	const struct pd_annotated_row *last; /* that was shown */
};

static void put_event_heading(const struct page *page, pd_name name)
{
	const struct pd_event_total *event = pd_profile_event(page->profile, name);

	pd_putf(page->out,
		"# Samples: %" PRIu64 " of event '%s'\n# Total %s: ", event->counted.samples,
		pd_name_field(page->names, name).bytes, pd_profile_measure(page->profile, name));
	pd_put_period(page->out, pd_profile_unit(page->profile, name), event->counted.period);
	pd_put_char(page->out, '\n');
}

static void put_heading(const struct page *page)
{
	const struct pd_hit_function *function = page->listing->function;
	uint64_t whole = pd_view_whole(&page->options->view, page->profile, function->event);
	struct pd_buf *out = page->out;

	pd_putf(out, "\n# %s", pd_name_field(page->names, function->symbol).bytes);
	if (function->path)
		pd_putf(out, " in %s", pd_name_field(page->names, function->path).bytes);
	if (function->build_id.length)
		pd_putf(out, ", build %.12s", pd_build_id_hex(&function->build_id).text);
	pd_putf(out, "\n# %.2f%% of the total (%" PRIu64 " sample%s)",
		pd_percent(function->self.period, whole), function->self.samples,
		function->self.samples == 1 ? "" : "s");
	if (page->listing->is_of_instructions)
		pd_put_string(out, "; the shares below are of that\n#\n#    Self  Samples\n");
	else if (page->profile->saw_call_chain)
		pd_putf(out, ", or %.2f%% with its calls; the shares below are of that\n",
			pd_percent(function->children.period, whole));
	else
		pd_put_string(
			out,
			"; the shares below are of that\n"
			"# There are no call chains, so only inlined calls count as children\n");
	if (!page->listing->is_of_instructions)
		pd_put_string(out, "#\n#Children     Self  Samples\n");
}

static void put_share(const struct page *page, struct pd_tally part, struct pd_tally whole)
{
	double share = pd_percent(part.period, whole.period);

	if (part.samples)
		pd_putf(page->out, "%*.2f%%", FIGURE_WIDTH - 1, share);
	else
		pd_put_repeated(page->out, ' ', FIGURE_WIDTH);
}

static void put_figures(const struct page *page, const struct pd_annotated_row *row)
{
	const struct pd_hit_function *function = page->listing->function;

	if (!page->listing->is_of_instructions)
		put_share(page, row->children, function->children);
	put_share(page, row->self,
		  page->listing->is_of_instructions ? function->self : function->children);
	if (row->self.samples)
		pd_putf(page->out, " %*" PRIu64 "  ", FIGURE_WIDTH - 1, row->self.samples);
	else
		pd_put_repeated(page->out, ' ', FIGURE_WIDTH + 2);
}

static void end_line(const struct page *page, enum pd_colour colour)
{
	while (page->out->bytes[page->out->length - 1] == ' ')
		page->out->length--;
	pd_end_colour(page->out, page->terminal, colour);
	pd_put_char(page->out, '\n');
}

static void put_source_text(struct pd_buf *out, struct pd_text text)
{
	size_t column = 0;

	for (struct pd_text piece; pd_text_split(&text, '\t', &piece);) {
		pd_put_escaped(out, piece, PD_ESCAPE_MESSAGE);
		column += pd_text_width(piece);
		pd_put_repeated(out, ' ', text.bytes ? TAB_WIDTH - column % TAB_WIDTH : 0);
		column += TAB_WIDTH - column % TAB_WIDTH;
	}
}

/* FILE:LINE, without the folder. */
static struct pd_text short_place(const struct page *page, const struct pd_annotated_row *row)
{
	struct pd_text srcline = row->line ? pd_name_field(page->names, row->srcline) : PD_TEXT("");
	const char *slash = strrchr(srcline.bytes, '/');

	return slash ? pd_text_of(slash + 1) : srcline;
}

static void put_block_heading(const struct page *page, const struct pd_annotated_row *row)
{
	const struct pd_source_file *file = row->file;

	pd_put_string(page->out, page->last ? "#\n# " : "# ");
	if (!file)
		return pd_put_string(page->out, "code with no source line\n");
	pd_put_escaped(page->out,
		       file->path ? pd_text_of(file->path)
				  : pd_split_srcline(pd_name_text(page->names, row->srcline),
						     &(uint32_t){ 0 }),
		       PD_ESCAPE_MESSAGE);
	if (!file->path || file->doubt)
		pd_putf(page->out, " (which %s)", file->doubt ?: "was not found");
	if (row->block && row->inlined != page->listing->function->symbol) {
		pd_put_string(page->out, ": ");
		pd_put_fitted(page->out, pd_name_field(page->names, row->inlined), WIDEST_INLINED);
		pd_put_string(page->out, ", inlined");
	}
	pd_put_char(page->out, '\n');
}

static void put_line(const struct page *page, const struct pd_annotated_row *row)
{
	if (row->line)
		pd_putf(page->out, "%*" PRIu32 "  ", page->number_width, row->line);
	put_source_text(page->out, pd_text_of_line(row->file, row->line));
}

static void put_instruction(const struct page *page, const struct pd_annotated_row *row,
			    bool is_new_line)
{
	struct pd_text place =
		is_new_line || row->self.samples ? short_place(page, row) : PD_TEXT("");
	struct pd_text text =
		row->instruction ? pd_name_field(page->names, row->instruction) : PD_TEXT("");
	size_t used = 2 * FIGURE_WIDTH + 2;

	if (page->place_width) {
		pd_put_repeated(page->out, ' ',
				page->place_width + 2 -
					pd_put_fitted(page->out, place, page->place_width));
		used += page->place_width + 2;
	}
	if (pd_annotation_has_addresses(page->listing)) {
		pd_putf(page->out, "%*" PRIx64 ":  ", page->number_width, row->address);
		used += page->number_width + 3;
	}
	if (page->terminal.width > used + NARROWEST_TEXT)
		pd_put_fitted(page->out, text, page->terminal.width - used);
	else
		pd_put_text(page->out, text);
}

static void put_row(struct page *page, const struct pd_annotated_row *row)
{
	enum pd_colour colour = pd_colour_of_share(pd_row_heat(page->listing, row));
	bool is_new_line =
		!page->last || page->last != row - 1 || page->last->srcline != row->srcline;
	struct pd_text source = pd_without_blanks(pd_text_of_line(row->file, row->line));

	if (page->listing->is_of_instructions && is_new_line && source.length) {
		pd_putf(page->out, "#%*s", 2 * FIGURE_WIDTH + 1, "");
		put_source_text(page->out, source);
		end_line(page, PD_NO_COLOUR);
	}
	pd_start_colour(page->out, page->terminal, colour);
	put_figures(page, row);
	if (page->listing->is_of_instructions)
		put_instruction(page, row, is_new_line);
	else
		put_line(page, row);
	end_line(page, colour);
	page->last = row;
}

/* The children of several lines cannot be added, since one sample may be under them all. */
static void put_fold(const struct page *page, const struct pd_annotated_row *rows, size_t count)
{
	struct pd_annotated_row sum = { 0 };

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		pd_tally_add(&sum.self, rows[i].self);
	put_figures(page, &sum);
	pd_putf(page->out, "... %zu %s%s\n", count,
		page->listing->is_of_instructions ? "instruction" : "line", count == 1 ? "" : "s");
}

/* For each row, whether it is within the context of a hot one. The hottest always is. Free it. */
static bool *choose_shown(const struct page *page)
{
	const struct pd_annotation *listing = page->listing;
	const struct pd_annotated_row *rows = listing->rows.items;
	const struct pd_view *view = &page->options->view;
	double limit = view->has_percent_limit ? view->percent_limit : USUAL_PERCENT_LIMIT,
	       most = 0;
	size_t count = listing->rows.count;
	bool *shown = pd_alloc(count + 1, sizeof(*shown));

	PD_EACH (row, listing->rows)
		most = PD_MAX(most, pd_row_heat(listing, row));
	limit = PD_MIN(limit, most);
	for (int backwards = 0; backwards < 2; backwards++)
		for (size_t step = 0, hot = SIZE_MAX; step < count; step++) {
			size_t i = backwards ? count - 1 - step : step;

			hot = pd_row_heat(listing, &rows[i]) >= limit ? i : hot;
			shown[i] |= hot != SIZE_MAX && rows[hot].block == rows[i].block &&
				    (backwards ? hot - i : i - hot) <= page->options->context;
		}
	/* A mark would take as much room as the one row that it stands for. */
	for (size_t i = 1; i + 1 < count; i++)
		shown[i] |= shown[i - 1] && shown[i + 1] && rows[i - 1].block == rows[i + 1].block;
	return shown;
}

static void measure(struct page *page)
{
	page->number_width = page->place_width = 0;
	PD_EACH (row, page->listing->rows) {
		int number = page->listing->is_of_instructions
				     ? snprintf(NULL, 0, "%" PRIx64, row->address)
				     : snprintf(NULL, 0, "%" PRIu32, row->line);
		int place = PD_MIN(pd_text_width(short_place(page, row)), (size_t)WIDEST_PLACE);

		page->number_width = PD_MAX(page->number_width, number);
		page->place_width = PD_MAX(page->place_width, place);
	}
}

static void put_block(struct page *page, const struct pd_annotated_row *rows, const bool *shown,
		      size_t count)
{
	size_t folded = 0;

	if (!page->listing->is_of_instructions)
		put_block_heading(page, rows);
	for (size_t i = 0; i < count; i++) {
		if (!shown[i])
			continue;
		put_fold(page, rows + folded, i - folded);
		put_row(page, &rows[i]);
		folded = i + 1;
	}
	put_fold(page, rows + folded, count - folded);
}

static void put_rows(struct page *page)
{
	const struct pd_annotated_row *rows = page->listing->rows.items;
	PD_AUTO_FREE bool *shown = choose_shown(page);
	struct pd_annotated_row cold = { 0 };
	size_t cold_lines = 0;

	measure(page);
	page->last = NULL;
	for (size_t first = 0, end = 0; first < page->listing->rows.count; first = end) {
		struct pd_tally self = { 0 };
		bool has_shown = false;

		for (; end < page->listing->rows.count && rows[end].block == rows[first].block;
		     end++) {
			has_shown |= shown[end];
			pd_tally_add(&self, rows[end].self);
		}
		if (has_shown) {
			put_block(page, rows + first, shown + first, end - first);
		} else {
			pd_tally_add(&cold.self, self);
			cold_lines += end - first;
		}
	}
	if (cold_lines) {
		pd_put_string(page->out, "#\n# elsewhere\n");
		put_figures(page, &cold);
		pd_putf(page->out, "... %zu line%s\n", cold_lines, cold_lines == 1 ? "" : "s");
	}
}

bool pd_write_pages(const struct pd_annotations *listings, const struct pd_profile *profile,
		    const struct pd_annotate_options *options, struct pd_output *output)
{
	struct page page = { .profile = profile,
			     .options = options,
			     .names = profile->keys->names,
			     .terminal = pd_terminal_of(output),
			     .out = &output->buf };

	PD_EACH (listing, *listings) {
		pd_name event = listing->function->event;

		if (!page.listing || page.listing->function->event != event) {
			pd_put_repeated(page.out, '\n', !!page.listing);
			put_event_heading(&page, event);
		}
		page.listing = listing;
		put_heading(&page);
		put_rows(&page);
		if (!pd_output_drain(output))
			return false;
	}
	return true;
}
