#include "report/sheet.h"

#include "filter/event_name.h"
#include "report/json.h"

enum {
	GUTTER = 2,
	NARROWEST_CUT = 6,
	LONGEST_LAST_RULE = 24,
	WIDEST_PADDING = 160, /* so that one huge name does not widen every row */
};

/* Leaves the row's figures and keys in `cells`, tab-separated. */
static enum pd_colour fill_cells(struct pd_sheet *sheet, uint32_t row)
{
	const struct pd_keys *keys = sheet->hist->keys;

	sheet->cells.length = 0;
	enum pd_colour colour = sheet->put_figures(sheet->context, row, &sheet->cells);

	for (size_t key = 0; key < keys->list.count; key++) {
		struct pd_run value = pd_key_value(keys, pd_run_at(&sheet->hist->rows, row), key);

		pd_put_char(&sheet->cells, '\t');
		if (key == keys->stack_at)
			pd_put_stack(&sheet->cells, keys->names, value);
		else
			pd_put_text(&sheet->cells, pd_name_field(keys->names, value.names[0]));
	}
	return colour;
}

static void fill_titles(struct pd_sheet *sheet)
{
	const struct pd_keys *keys = sheet->hist->keys;

	sheet->cells.length = 0;
	pd_put_string(&sheet->cells, sheet->figure_names);
	PD_EACH (key, keys->list) {
		pd_put_char(&sheet->cells, '\t');
		pd_put_text(&sheet->cells, sheet->format == PD_AS_TABLE
						   ? pd_key_title(keys, key)
						   : pd_name_field(keys->names, key->name));
	}
}

/* Spreadsheets and sqlite3 would take a leading '"' for the start of a quoted field. */
static void put_tsv_cell(struct pd_buf *out, struct pd_text cell)
{
	bool is_quoted = pd_text_starts(cell, PD_TEXT("\""));

	pd_put_text(out, is_quoted ? PD_TEXT("\\x22") : PD_TEXT(""));
	pd_put_text(out, pd_text_after(cell, is_quoted));
}

static void put_tsv_line(struct pd_sheet *sheet, struct pd_text event)
{
	struct pd_buf *out = &sheet->output->buf;
	struct pd_text rest = pd_buf_text(&sheet->cells), cell;

	put_tsv_cell(out, event);
	while (pd_text_split(&rest, '\t', &cell)) {
		pd_put_char(out, '\t');
		put_tsv_cell(out, cell);
	}
	pd_put_char(out, '\n');
}

static void put_json_name(struct pd_buf *out, struct pd_text name)
{
	pd_put_char(out, ',');
	pd_put_json_string(out, name);
	pd_put_char(out, ':');
}

static void put_json_value(struct pd_buf *out, struct pd_text cell, const struct pd_key *key)
{
	if (pd_text_is(cell, "-"))
		pd_put_string(out, "null");
	else if (!key || (key->kind >= PD_KEY_PID && key->kind <= PD_KEY_TIME))
		pd_put_text(out, cell);
	else if (key->kind == PD_KEY_STACK) /* keeps its escapes, so that it can still be split */
		pd_put_json_string(out, cell);
	else
		pd_put_json_field(out, cell);
}

static void put_json_line(struct pd_sheet *sheet, struct pd_text event)
{
	struct pd_buf *out = &sheet->output->buf;
	struct pd_text cells = pd_buf_text(&sheet->cells), cell = { 0 };
	struct pd_text names = pd_text_of(sheet->figure_names), name;

	pd_put_string(out, "{\"event\":");
	pd_put_json_field(out, event);
	while (pd_text_split(&names, '\t', &name) && pd_text_split(&cells, '\t', &cell)) {
		put_json_name(out, name);
		put_json_value(out, cell, NULL);
	}
	PD_EACH (key, sheet->hist->keys->list) {
		pd_text_split(&cells, '\t', &cell);
		put_json_name(out, pd_name_text(sheet->hist->keys->names, key->name));
		put_json_value(out, cell, key);
	}
	pd_put_string(out, "}\n");
}

static size_t column_count(const struct pd_sheet *sheet)
{
	return sheet->figure_count + sheet->hist->keys->list.count;
}

static void measure_cells(struct pd_sheet *sheet)
{
	struct pd_text rest = pd_buf_text(&sheet->cells), cell;
	size_t most = sheet->terminal.width ? sheet->terminal.width : WIDEST_PADDING;

	for (size_t *width = sheet->widths; pd_text_split(&rest, '\t', &cell); width++) {
		size_t needed = *width < most ? pd_text_width(cell) : most;

		*width = PD_MAX(*width, PD_MIN(needed, most));
	}
}

/* Takes from the widest key, but lets the last, which is most often the point, stay wider. */
static void fit_to_terminal(struct pd_sheet *sheet)
{
	size_t columns = column_count(sheet), total = 0;

	for (size_t i = 0; i < columns; i++)
		total += GUTTER + sheet->widths[i];
	for (; total > sheet->terminal.width; total--) {
		size_t widest = 0, most = 0;

		for (size_t i = sheet->figure_count; i < columns; i++) {
			size_t excess = sheet->widths[i] * (i + 1 < columns ? 3 : 2);

			if (sheet->widths[i] > NARROWEST_CUT && excess > most) {
				widest = i;
				most = excess;
			}
		}
		if (!most)
			return;
		sheet->widths[widest]--;
	}
}

static void put_table_line(struct pd_sheet *sheet, char first, enum pd_colour colour)
{
	struct pd_buf *out = &sheet->output->buf;
	struct pd_text rest = pd_buf_text(&sheet->cells), cell;
	size_t owed = GUTTER - 1; /* spaces that are written only if something follows */

	pd_put_char(out, first);
	pd_start_colour(out, sheet->terminal, colour);
	for (size_t i = 0; pd_text_split(&rest, '\t', &cell); i++) {
		size_t width = sheet->widths[i], used = width;

		if (i < sheet->figure_count && cell.length < width)
			owed += width - cell.length;
		pd_put_repeated(out, ' ', owed);
		if (i >= sheet->figure_count && sheet->terminal.width) {
			used = pd_put_fitted(out, cell, width);
		} else {
			pd_put_text(out, cell);
			if (i >= sheet->figure_count && rest.bytes)
				used = pd_text_width(cell);
		}
		owed = GUTTER + (used < width ? width - used : 0);
	}
	pd_end_colour(out, sheet->terminal, colour);
	pd_put_char(out, '\n');
}

/* The last column has no right edge, so its rule is kept short. */
static void fill_rules(struct pd_sheet *sheet)
{
	size_t columns = column_count(sheet);

	sheet->cells.length = 0;
	for (size_t i = 0; i < columns; i++) {
		size_t most = i + 1 < columns ? SIZE_MAX : LONGEST_LAST_RULE;

		pd_put_repeated(&sheet->cells, '\t', i > 0);
		pd_put_repeated(&sheet->cells, '.', PD_MIN(sheet->widths[i], most));
	}
}

static void put_table_head(struct pd_sheet *sheet, const struct pd_section *section)
{
	memset(sheet->widths, 0, sizeof(sheet->widths));
	for (size_t i = 0; i < section->count; i++) {
		fill_cells(sheet, section->ranks[i].row);
		measure_cells(sheet);
	}
	fill_titles(sheet);
	measure_cells(sheet);
	if (sheet->terminal.width)
		fit_to_terminal(sheet);
	pd_put_string(&sheet->output->buf, "#\n");
	put_table_line(sheet, '#', PD_PLAIN);
	fill_rules(sheet);
	put_table_line(sheet, '#', PD_PLAIN);
}

void pd_sheet_start(struct pd_sheet *sheet)
{
	struct pd_text names = pd_text_of(sheet->figure_names), name;

	while (pd_text_split(&names, '\t', &name))
		sheet->figure_count++;
	sheet->terminal = pd_terminal_of(sheet->output);
	if (sheet->format == PD_AS_TSV) {
		fill_titles(sheet);
		put_tsv_line(sheet, PD_TEXT("event"));
	}
}

bool pd_sheet_put(struct pd_sheet *sheet, const struct pd_section *section)
{
	struct pd_text event = pd_name_field(sheet->hist->keys->names, section->event);

	if (sheet->format == PD_AS_TABLE)
		put_table_head(sheet, section);
	for (size_t i = 0; i < section->count; i++) {
		enum pd_colour colour = fill_cells(sheet, section->ranks[i].row);

		if (sheet->format == PD_AS_TSV)
			put_tsv_line(sheet, event);
		else if (sheet->format == PD_AS_JSON)
			put_json_line(sheet, event);
		else
			put_table_line(sheet, ' ', colour);
		if (sheet->put_below)
			sheet->put_below(sheet->context, section->ranks[i].row);
		if (!pd_output_drain(sheet->output))
			return false;
	}
	return true;
}

void pd_sheet_release(struct pd_sheet *sheet)
{
	pd_buf_release(&sheet->cells);
}

void pd_put_period(struct pd_buf *out, struct pd_text event, uint64_t period)
{
	pd_put_decimal(out, period);
	if (!pd_event_counts_nanoseconds(event))
		return;
	if (period >= PD_NANOSECONDS)
		pd_putf(out, " (%.3f s)", (double)period / 1e9);
	else
		pd_putf(out, " (%.3f ms)", (double)period / 1e6);
}
