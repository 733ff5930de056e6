#include "annotate/listing.h"

#include <inttypes.h>

void pd_annotation_release(struct pd_annotation *listing)
{
	free(listing->rows.items);
	*listing = (struct pd_annotation){ 0 };
}

static bool has_debug_info(const struct pd_hit_function *function)
{
	return function->address_kind == PD_ELF_ADDRESS && function->image->trust <= PD_UNCHECKED &&
	       !pd_debug_info_is_empty(pd_image_debug_info(function->image));
}

static struct pd_location location_at(const struct pd_hit_function *function, uint64_t address,
				      struct pd_sought_file *file)
{
	return (struct pd_location){ .file = file,
				     .image = function->image,
				     .elf_address = address,
				     .has_elf_address = true };
}

static void enter_next_function(struct pd_line_walk *walk)
{
	walk->next_site = pd_inlined_site(&walk->inlined);
	walk->function = pd_inlined_next(&walk->inlined);
}

/* Inlined calls cost as much to read as lines do. */
static struct pd_line_walk line_at(const struct pd_hit_function *function, struct pd_site site,
				   bool with_inlined)
{
	struct pd_line_walk walk = { .srcline = pd_or_unknown(site.srcline) };

	if (!has_debug_info(function))
		return walk;
	struct pd_sought_file file = { 0 };
	struct pd_location location = location_at(function, site.address, &file);

	if (!(site.is_own && site.srcline) && pd_location_srcline(&location) != PD_UNKNOWN)
		walk.srcline = location.srcline;
	if (with_inlined) {
		walk.inlined = pd_location_inlined(&location);
		enter_next_function(&walk);
	}
	return walk;
}

struct pd_line_walk pd_innermost_line(const struct pd_hit_function *function, struct pd_site site)
{
	return line_at(function, site, true);
}

bool pd_step_outwards(struct pd_line_walk *walk)
{
	if (!walk->function)
		return false;
	walk->srcline = walk->next_site;
	enter_next_function(walk);
	return true;
}

uint32_t pd_first_line_of(const struct pd_hit_function *function)
{
	struct pd_location location = location_at(function, function->start, NULL);

	return function->has_extent && has_debug_info(function) ? pd_location_first_line(&location)
								: 0;
}

struct pd_text pd_split_srcline(struct pd_text srcline, uint32_t *line)
{
	const char *colon = memrchr(srcline.bytes, ':', srcline.length);
	uint64_t number;

	*line = 0;
	if (!colon ||
	    !pd_parse_decimal(pd_text_after(srcline, colon + 1 - srcline.bytes), &number) ||
	    number > INT32_MAX)
		return srcline;
	*line = number;
	return (struct pd_text){ srcline.bytes, colon - srcline.bytes };
}

struct lister {
	struct pd_annotation listing;
	size_t next_site;
	struct pd_sources *sources;
	struct pd_names *names;
	bool with_inlined;
	struct pd_buf text;
};

/* NULL after the last. */
static const struct pd_sampled_site *upcoming(const struct lister *lister)
{
	const struct pd_hit_function *function = lister->listing.function;

	return lister->next_site < function->sampled.count
		       ? &function->sampled.items[lister->next_site]
		       : NULL;
}

static void add_instruction(struct lister *lister, uint64_t address)
{
	const struct pd_hit_function *function = lister->listing.function;
	struct pd_annotated_row row = { .address = address,
					.instruction = pd_intern(lister->names,
								 pd_buf_text(&lister->text)) };
	pd_name given = PD_NONE;

	/* Without addresses, only lines tell sites apart. */
	for (const struct pd_sampled_site *next;
	     (next = upcoming(lister)) && next->site.address == address &&
	     (function->address_kind != PD_NO_ADDRESS || !row.self.samples ||
	      next->site.srcline == given);
	     lister->next_site++) {
		pd_tally_add(&row.self, next->tally);
		given = next->site.srcline;
	}
	struct pd_line_walk walk =
		line_at(function, (struct pd_site){ address, given, true }, lister->with_inlined);
	struct pd_text path =
		pd_split_srcline(pd_name_text(lister->names, walk.srcline), &row.line);

	row.srcline = walk.srcline;
	row.inlined = walk.function ?: function->symbol;
	if (row.line && lister->sources)
		row.file = pd_source_file_of(lister->sources, path, function, address);
	PD_PUSH(lister->listing.rows, row);
	lister->text.length = 0;
}

struct pd_annotation pd_list_instructions(struct pd_machine_code *code, struct pd_sources *sources,
					  bool with_inlined, struct pd_names *names)
{
	const struct pd_hit_function *function = code->function;
	struct lister lister = { .listing = { .function = function, .is_of_instructions = true },
				 .sources = sources,
				 .names = names,
				 .with_inlined = with_inlined };
	const struct pd_sampled_site *next;

	for (size_t offset = 0; offset < code->bytes.length;) {
		size_t length = pd_put_instruction(code, offset, &lister.text);

		add_instruction(&lister, function->start + offset);
		offset += length;
		/* Whatever was sampled starts an instruction, as where a jump skips a prefix. */
		if ((next = upcoming(&lister)))
			offset = PD_MIN(offset, next->site.address - function->start);
	}
	while ((next = upcoming(&lister))) {
		if (function->address_kind == PD_FILE_OFFSET)
			pd_putf(&lister.text, "(at offset 0x%" PRIx64 " of the file)",
				next->site.address);
		add_instruction(&lister, next->site.address);
	}
	pd_buf_release(&lister.text);
	return lister.listing;
}
