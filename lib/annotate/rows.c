/*
 * Listings as TSV or JSON. Their cells are the keys of a profile, which is what a table is made of.
 */
#include "annotate/page.h"

#include "model/path.h"
#include "view/table.h"

#include <inttypes.h>

struct writer {
	struct pd_table table;
	struct pd_profile *cells;
	bool with_children, with_instructions, with_text;
	const struct pd_annotation *listing;
	uint64_t whole;
	const struct pd_annotated_row *row;
	struct pd_run_buffer run;
};

static void writer_release(struct writer *writer)
{
	pd_table_release(&writer->table);
	pd_profile_cleanup(&writer->cells);
	free(writer->run.names.items);
}

static enum pd_colour put_figures(void *context, uint32_t number, struct pd_buf *out)
{
	const struct writer *writer = context;
	const struct pd_annotated_row *row = writer->row;

	(void)number;
	pd_putf(out, "%.2f\t%" PRIu64 "\t%" PRIu64, pd_percent(row->self.period, writer->whole),
		row->self.samples, row->self.period);
	if (writer->with_children && writer->listing->is_of_instructions)
		pd_put_string(out, "\t-\t-");
	else if (writer->with_children)
		pd_putf(out, "\t%.2f\t%" PRIu64, pd_percent(row->children.period, writer->whole),
			row->children.period);
	return PD_NO_COLOUR;
}

static void add_cell(struct writer *writer, pd_name cell)
{
	PD_PUSH(writer->run.names, cell);
}

/* Those that all rows of a listing have. */
static void start_cells(struct writer *writer)
{
	const struct pd_hit_function *function = writer->listing->function;
	struct pd_names *names = writer->cells->keys->names;
	struct pd_build_id_hex id = pd_build_id_hex(&function->build_id);

	writer->run.names.count = 0;
	add_cell(writer, function->event);
	add_cell(writer, function->path ? pd_dso_of(names, function->path) : PD_NONE);
	add_cell(writer, pd_intern(names, pd_text_of(id.text)));
	add_cell(writer, function->symbol);
}

static bool put_row(struct writer *writer, const struct pd_annotated_row *row)
{
	struct pd_names *names = writer->cells->keys->names;
	size_t shared = writer->run.names.count;
	char address[sizeof("ffffffffffffffff")] = "";

	add_cell(writer, row->inlined);
	add_cell(writer, row->srcline);
	if (pd_annotation_has_addresses(writer->listing))
		snprintf(address, sizeof(address), "%" PRIx64, row->address);
	if (writer->with_instructions) {
		add_cell(writer, pd_intern(names, pd_text_of(address)));
		add_cell(writer, row->instruction);
	}
	if (writer->with_text)
		add_cell(writer, pd_intern(names, pd_text_of_line(row->file, row->line)));

	struct pd_rank rank = { .row = pd_profile_add_row(writer->cells, &writer->run) };

	writer->run.names.count = shared;
	writer->row = row;
	return pd_table_put(&writer->table,
			    &(struct pd_event_rows){ writer->listing->function->event, &rank, 1 });
}

static bool start(struct writer *writer, const struct pd_profile *profile)
{
	PD_AUTO_FREE char *keys = pd_format("dso,build_id,symbol,inlined,srcline%s%s",
					    writer->with_instructions ? ",address,instruction" : "",
					    writer->with_text ? ",source" : "");

	if (!pd_profile_new(&writer->cells, &(struct pd_profile_options){ .keys.implied = keys },
			    profile->keys->names, profile->keys->diag))
		return false;
	writer->table.profile = writer->cells;
	writer->table.figure_names =
		writer->with_children
			? "overhead\tsamples\tperiod\tchildren_overhead\tchildren_period"
			: "overhead\tsamples\tperiod";
	pd_table_start(&writer->table);
	return true;
}

bool pd_write_listing_rows(const struct pd_annotations *listings, const struct pd_profile *profile,
			   const struct pd_annotate_options *options, struct pd_output *output)
{
	PD_LOCAL(writer) writer = {
		.table = { .output = output,
			   .format = options->view.format,
			   .put_figures = put_figures,
			   .context = &writer },
		.with_children = !options->wants_instructions && !listings->count,
		.with_instructions = options->wants_instructions,
	};

	PD_EACH (listing, *listings) {
		writer.with_instructions |= listing->is_of_instructions;
		writer.with_children |= !listing->is_of_instructions;
	}
	writer.with_text = writer.with_children || options->wants_source;
	if (!start(&writer, profile))
		return false;
	PD_EACH (listing, *listings) {
		writer.listing = listing;
		writer.whole = pd_view_whole(&options->view, profile, listing->function->event);
		start_cells(&writer);
		PD_EACH (row, listing->rows)
			if (pd_row_heat(listing, row) >= options->view.percent_limit &&
			    !put_row(&writer, row))
				return false;
	}
	return true;
}
