#include "view/table.h"

#include "base/json.h"
#include "base/parts_ahead.h"
#include "model/event.h"

enum {
	GUTTER = 2,
	NARROWEST_CUT = 6,
	LONGEST_LAST_RULE = 24,
	WIDEST_PADDING = 160, /* so that one huge name does not widen every row */
};

static void put_amount(struct pd_buf *out, struct pd_text unit, uint64_t amount)
{
	if (pd_text_is(unit, PD_UNIT_NANOSECONDS))
		pd_put_duration(out, amount);
	else
		pd_put_period(out, unit, amount);
}

static void put_spread(struct pd_table *table, uint32_t row)
{
	const struct pd_profile *profile = table->profile;
	const uint64_t *figures = pd_spread_figures(&profile->spreads, row);
	struct pd_text unit =
		table->format == PD_AS_TABLE
			? pd_profile_unit(profile, pd_run_at(&profile->rows, row).names[0])
			: PD_TEXT("");

	for (size_t i = 0; i < PD_STATISTICS; i++) {
		pd_put_string(&table->cells, figures ? "\t" : "\t-");
		if (figures)
			put_amount(&table->cells, unit, figures[i]);
	}
}

/* As a range. Of all fields, only the period has a known unit. */
static void put_bucket(struct pd_table *table, const struct pd_key *key, pd_name event,
		       pd_name bucket)
{
	const struct pd_names *names = table->profile->keys->names;
	struct pd_text text = pd_name_field(names, bucket), unit = PD_TEXT("");
	pd_name details = pd_profile_event(table->profile, event)->details;
	uint64_t least;

	if (!pd_parse_decimal(text, &least) || least > INT64_MAX)
		return pd_put_text(&table->cells, text);
	if (pd_field_is(&key->measured, "sample_period"))
		unit = pd_event_unit(pd_name_text(names, event), pd_name_text(names, details));
	pd_put_char(&table->cells, '[');
	put_amount(&table->cells, unit, least);
	pd_put_string(&table->cells, ", ");
	put_amount(&table->cells, unit, 2 * least ?: 1);
	pd_put_char(&table->cells, ')');
}

/* Leaves the row's figures and keys in `cells`, tab-separated. */
static enum pd_colour fill_cells(struct pd_table *table, uint32_t row)
{
	const struct pd_keys *keys = table->profile->keys;

	table->cells.length = 0;
	enum pd_colour colour = table->put_figures(table->context, row, &table->cells);

	if (table->profile->with_spreads)
		put_spread(table, row);
	for (size_t key = 0; key < keys->list.count; key++) {
		struct pd_run value =
			pd_key_value(keys, pd_run_at(&table->profile->rows, row), key);

		pd_put_char(&table->cells, '\t');
		if (key == keys->stack_at)
			pd_put_stack(&table->cells, keys->names, value);
		else if (keys->list.items[key].kind == PD_KEY_LOG2 && table->format == PD_AS_TABLE)
			put_bucket(table, &keys->list.items[key],
				   pd_run_at(&table->profile->rows, row).names[0], value.names[0]);
		else if (keys->list.items[key].kind == PD_KEY_COUNT &&
			 !keys->list.items[key].field.was_found)
			pd_put_char(&table->cells, '1');
		else
			pd_put_text(&table->cells, pd_name_field(keys->names, value.names[0]));
	}
	return colour;
}

static void fill_titles(struct pd_table *table)
{
	const struct pd_keys *keys = table->profile->keys;

	table->cells.length = 0;
	pd_put_string(&table->cells, table->figure_names);
	PD_EACH (key, keys->list) {
		pd_put_char(&table->cells, '\t');
		pd_put_text(&table->cells, table->format == PD_AS_TABLE
						   ? pd_key_title(keys, key)
						   : pd_name_field(keys->names, key->field.name));
	}
}

/* Spreadsheets and sqlite3 would take a leading '"' for the start of a quoted field. */
static void put_tsv_cell(struct pd_buf *out, struct pd_text cell)
{
	bool is_quoted = pd_text_starts(cell, PD_TEXT("\""));

	pd_put_text(out, is_quoted ? PD_TEXT("\\x22") : PD_TEXT(""));
	pd_put_text(out, pd_text_after(cell, is_quoted));
}

static void put_tsv_line(const struct pd_table *table, struct pd_buf *out, struct pd_text event)
{
	struct pd_text rest = pd_buf_text(&table->cells), cell;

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

/* Not those of the input's own fields, which scripts expect as strings. */
static bool is_number_in_json(const struct pd_key *key, struct pd_text cell)
{
	enum pd_type type = key->field.builtin->type;

	if (key->kind == PD_KEY_LOG2)
		return true;
	if (key->field.was_in_input) /* as totals hold a key that has no column */
		return type == PD_TYPE_NUMBER && key->field.builtin->get &&
		       key->kind != PD_KEY_COUNT && pd_parse_decimal(cell, &(uint64_t){ 0 }) &&
		       (cell.length == 1 || !pd_text_starts(cell, PD_TEXT("0")));
	return type == PD_TYPE_NUMBER || type == PD_TYPE_TIME;
}

static void put_json_value(struct pd_buf *out, struct pd_text cell, const struct pd_key *key)
{
	if (pd_text_is(cell, "-"))
		pd_put_string(out, "null");
	else if (!key || is_number_in_json(key, cell))
		pd_put_text(out, cell);
	else if (key->kind == PD_KEY_STACK) /* keeps its escapes, so that it can still be split */
		pd_put_json_string(out, cell);
	else
		pd_put_json_field(out, cell);
}

static void put_json_line(const struct pd_table *table, struct pd_buf *out, struct pd_text event)
{
	struct pd_text cells = pd_buf_text(&table->cells), cell = { 0 };
	struct pd_text names = pd_text_of(table->figure_names), name;

	pd_put_string(out, "{\"event\":");
	pd_put_json_field(out, event);
	while (pd_text_split(&names, '\t', &name) && pd_text_split(&cells, '\t', &cell)) {
		put_json_name(out, name);
		put_json_value(out, cell, NULL);
	}
	PD_EACH (key, table->profile->keys->list) {
		pd_text_split(&cells, '\t', &cell);
		put_json_name(out, pd_name_text(table->profile->keys->names, key->field.name));
		put_json_value(out, cell, key);
	}
	pd_put_string(out, "}\n");
}

static size_t column_count(const struct pd_table *table)
{
	return table->figure_count + table->profile->keys->list.count;
}

static void measure_cells(struct pd_table *table)
{
	struct pd_text rest = pd_buf_text(&table->cells), cell;
	size_t most = table->terminal.width ? table->terminal.width : WIDEST_PADDING;

	for (size_t *width = table->widths.of; pd_text_split(&rest, '\t', &cell); width++) {
		size_t needed = *width < most ? pd_text_width(cell) : most;

		*width = PD_MAX(*width, PD_MIN(needed, most));
	}
}

/* Takes from the widest key, but lets the last, which is most often the point, stay wider. */
static void fit_to_terminal(struct pd_table *table)
{
	size_t columns = column_count(table), total = 0;

	for (size_t i = 0; i < columns; i++)
		total += GUTTER + table->widths.of[i];
	for (; total > table->terminal.width; total--) {
		size_t widest = 0, most = 0;

		for (size_t i = table->figure_count; i < columns; i++) {
			size_t excess = table->widths.of[i] * (i + 1 < columns ? 3 : 2);

			if (table->widths.of[i] > NARROWEST_CUT && excess > most) {
				widest = i;
				most = excess;
			}
		}
		if (!most)
			return;
		table->widths.of[widest]--;
	}
}

static void put_table_line(const struct pd_table *table, struct pd_buf *out, char first,
			   enum pd_colour colour)
{
	struct pd_text rest = pd_buf_text(&table->cells), cell;
	size_t owed = GUTTER - 1; /* spaces that are written only if something follows */

	pd_put_char(out, first);
	pd_start_colour(out, table->terminal, colour);
	for (size_t i = 0; pd_text_split(&rest, '\t', &cell); i++) {
		size_t width = table->widths.of[i], used = width;

		if (i < table->figure_count && cell.length < width)
			owed += width - cell.length;
		pd_put_repeated(out, ' ', owed);
		if (i >= table->figure_count && table->terminal.width) {
			used = pd_put_fitted(out, cell, width);
		} else {
			pd_put_text(out, cell);
			if (i >= table->figure_count && rest.bytes)
				used = pd_text_width(cell);
		}
		owed = GUTTER + (used < width ? width - used : 0);
	}
	pd_end_colour(out, table->terminal, colour);
	pd_put_char(out, '\n');
}

/* The last column has no right edge, so its rule is kept short. */
static void fill_rules(struct pd_table *table)
{
	size_t columns = column_count(table);

	table->cells.length = 0;
	for (size_t i = 0; i < columns; i++) {
		size_t most = i + 1 < columns ? SIZE_MAX : LONGEST_LAST_RULE;

		pd_put_repeated(&table->cells, '\t', i > 0);
		pd_put_repeated(&table->cells, '.', PD_MIN(table->widths.of[i], most));
	}
}

/* Each part works on a copy of the table, with cells of its own. */
struct parts {
	const struct pd_table *table;
	const struct pd_event_rows *section;
	struct pd_table_widths *widths; /* of each part */
};

static struct pd_table copy_for_part(const struct parts *parts)
{
	struct pd_table copy = *parts->table;

	copy.cells = copy.all_figure_names = (struct pd_buf){ 0 };
	return copy;
}

static void measure_part(void *context, size_t number)
{
	const struct parts *parts = context;
	PD_LOCAL(pd_table) table = copy_for_part(parts);
	size_t end = PD_MIN((number + 1) * PD_ROWS_IN_PART, parts->section->count);

	for (size_t i = number * PD_ROWS_IN_PART; i < end; i++) {
		pd_prefetch_rows(table.profile, parts->section, i);
		fill_cells(&table, parts->section->ranks[i].row);
		measure_cells(&table);
	}
	parts->widths[number] = table.widths;
}

static void measure_rows(struct pd_table *table, const struct pd_event_rows *section)
{
	size_t count = pd_count_parts(section->count, PD_ROWS_IN_PART);
	PD_AUTO_FREE struct pd_table_widths *widths = pd_resize(NULL, count, sizeof(*widths));

	table->widths = (struct pd_table_widths){ 0 };
	pd_do_parts(table->crew, count, measure_part, &(struct parts){ table, section, widths });
	for (size_t part = 0; part < count; part++)
		for (size_t i = 0; i < column_count(table); i++)
			table->widths.of[i] = PD_MAX(table->widths.of[i], widths[part].of[i]);
}

static void put_table_head(struct pd_table *table, const struct pd_event_rows *section)
{
	measure_rows(table, section);
	fill_titles(table);
	measure_cells(table);
	if (table->terminal.width)
		fit_to_terminal(table);
	pd_put_string(&table->output->buf, "#\n");
	put_table_line(table, &table->output->buf, '#', PD_NO_COLOUR);
	fill_rules(table);
	put_table_line(table, &table->output->buf, '#', PD_NO_COLOUR);
}

void pd_table_start(struct pd_table *table)
{
	if (table->profile->with_spreads) {
		pd_putf(&table->all_figure_names, "%s\tmin\tp50\tp90\tp99\tmax",
			table->figure_names);
		table->figure_names = pd_buf_string(&table->all_figure_names);
	}
	struct pd_text names = pd_text_of(table->figure_names), name;

	while (pd_text_split(&names, '\t', &name))
		table->figure_count++;
	table->terminal = pd_terminal_of(table->output);
	if (table->format == PD_AS_TSV) {
		fill_titles(table);
		put_tsv_line(table, &table->output->buf, PD_TEXT("event"));
	}
}

static void put_row(struct pd_table *table, const struct pd_event_rows *section, size_t index,
		    struct pd_buf *out)
{
	struct pd_text event = pd_name_field(table->profile->keys->names, section->event);

	pd_prefetch_rows(table->profile, section, index);
	enum pd_colour colour = fill_cells(table, section->ranks[index].row);

	if (table->format == PD_AS_TSV)
		put_tsv_line(table, out, event);
	else if (table->format == PD_AS_JSON)
		put_json_line(table, out, event);
	else
		put_table_line(table, out, ' ', colour);
}

static size_t put_rows(const void *context, size_t first, size_t end, struct pd_buf *out)
{
	const struct parts *parts = context;
	PD_LOCAL(pd_table) table = copy_for_part(parts);
	size_t i = first;

	for (; i < end && out->length < PD_FULL_PART; i++)
		put_row(&table, parts->section, i, out);
	return i;
}

bool pd_table_put(struct pd_table *table, const struct pd_event_rows *section)
{
	if (table->format == PD_AS_TABLE)
		put_table_head(table, section);
	if (!table->put_below)
		return pd_write_rows(table->output, section->count, put_rows,
				     &(struct parts){ table, .section = section }, table->crew);
	for (size_t i = 0; i < section->count; i++) {
		put_row(table, section, i, &table->output->buf);
		table->put_below(table->context, section->ranks[i].row);
		if (!pd_output_drain(table->output))
			return false;
	}
	return true;
}

void pd_table_release(struct pd_table *table)
{
	pd_buf_release(&table->cells);
	pd_buf_release(&table->all_figure_names);
}

void pd_put_period(struct pd_buf *out, struct pd_text unit, uint64_t period)
{
	pd_put_decimal(out, period);
	if (!pd_text_is(unit, PD_UNIT_NANOSECONDS))
		pd_putf(out, "%s%.*s", unit.length ? " " : "", PD_TEXT_ARGS(unit));
	else if (period >= PD_NANOSECONDS)
		pd_putf(out, " (%.3f s)", (double)period / 1e9);
	else
		pd_putf(out, " (%.3f ms)", (double)period / 1e6);
}

void pd_put_duration(struct pd_buf *out, uint64_t nanoseconds)
{
	static const char units[][3] = { "ns", "us", "ms", "s" };
	double amount = (double)nanoseconds;
	size_t unit = 0;

	for (; amount >= 999.5 && unit + 1 < PD_COUNT(units); unit++)
		amount /= 1000;
	pd_putf(out, "%.*f %s",
		!unit || amount >= 99.95 ? 0
		: amount >= 9.995        ? 1
					 : 2,
		amount, units[unit]);
}
