/* The rows of the source view. */
#include "annotate/listing.h"

#include <inttypes.h>

enum {
	WIDEST_GAP = 200,         /* of lines with no code, which are shown too */
	LARGEST_WALK = 256 << 10, /* bytes of a function whose instructions are not at hand */
};

struct line {
	struct pd_annotated_row row;
	pd_name path;
	pd_name owner; /* the inlined function whose block it is in, or PD_NONE */
	const uint32_t *last_visit;
};

struct block {
	struct pd_text path, owner;
	uint64_t weight;
	size_t first, count; /* among the lines */
};

struct lister {
	const struct pd_hit_function *function;
	struct pd_names *names;
	PD_VEC(struct line) lines;
	struct pd_map line_numbers; /* by srcline: an index, plus one */
	struct pd_keyset sites;
	PD_VEC(size_t) chain_starts; /* by site */
	PD_VEC(uint32_t) chains;     /* each is its lines' numbers, innermost first, and then 0 */
	pd_name own_path;
	uint32_t first_line;
	PD_VEC(struct block) blocks;
	struct pd_annotation listing;
};

static void lister_release(struct lister *lister)
{
	free(lister->lines.items);
	pd_map_release(&lister->line_numbers);
	pd_keyset_release(&lister->sites);
	free(lister->chain_starts.items);
	free(lister->chains.items);
	free(lister->blocks.items);
}

/* An index, plus one. */
static size_t number_line(struct lister *lister, const struct pd_line_walk *walk, uint64_t address)
{
	size_t number = pd_map_get(&lister->line_numbers, walk->srcline);

	if (!number) {
		struct line new = { .row = { .srcline = walk->srcline, .address = address } };

		new.path = pd_intern(lister->names,
				     pd_split_srcline(pd_name_text(lister->names, walk->srcline),
						      &new.row.line));
		PD_PUSH(lister->lines, new);
		pd_map_set(&lister->line_numbers, walk->srcline, number = lister->lines.count);
	}
	struct line *line = &lister->lines.items[number - 1];

	/* Line tables put a few instructions of an inlined function outside its call, so any call
	 * wins. */
	if (!line->owner && line->row.line && walk->function != lister->function->symbol)
		line->owner = walk->function;
	if (!lister->own_path && line->row.line && !walk->function)
		lister->own_path = line->path;
	return number;
}

/* Borrowed until the next call. */
static const uint32_t *chain_of(struct lister *lister, const struct pd_site *site)
{
	uint32_t number = pd_keyset_add(&lister->sites, site, sizeof(*site));

	if (number == lister->chain_starts.count) {
		struct pd_line_walk walk = pd_innermost_line(lister->function, *site);

		PD_PUSH(lister->chain_starts, lister->chains.count);
		do
			PD_PUSH(lister->chains, number_line(lister, &walk, site->address));
		while (pd_step_outwards(&walk));
		PD_PUSH(lister->chains, 0);
	}
	return &lister->chains.items[lister->chain_starts.items[number]];
}

static void add_lines_of_code(struct lister *lister, struct pd_machine_code *code)
{
	const struct pd_hit_function *function = lister->function;
	size_t size = code->bytes.length ?: PD_MIN(function->size, (uint64_t)LARGEST_WALK);

	for (size_t offset = 0; offset < size && function->address_kind == PD_ELF_ADDRESS;
	     offset += code->decoder ? pd_put_instruction(code, offset, NULL) : 1)
		chain_of(lister, &(struct pd_site){ .address = function->start + offset });
}

static void add_costs(struct lister *lister, const struct pd_costs *costs)
{
	PD_EACH (sampled, lister->function->sampled) {
		uint32_t innermost = *chain_of(lister, &sampled->site);

		pd_tally_add(&lister->lines.items[innermost - 1].row.self, sampled->tally);
	}
	PD_EACH (number, lister->function->visits) {
		size_t count;
		const struct pd_visit *visit = pd_visit_at(costs, *number, &count);

		for (size_t i = 0; i < count; i++)
			for (const uint32_t *at = chain_of(lister, &visit->sites[i]); *at; at++) {
				struct line *line = &lister->lines.items[*at - 1];

				if (line->last_visit != number)
					pd_tally_add(&line->row.children,
						     costs->visit_tallies.items[*number]);
				line->last_visit = number;
			}
	}
}

/* What is written inside the function, such as a lambda, is shown in its place. */
static void adopt_inner_lines(struct lister *lister)
{
	uint32_t last = 0;

	PD_EACH (line, lister->lines) {
		line->row.inlined = line->owner ?: lister->function->symbol;
		if (!line->owner && line->path == lister->own_path)
			last = PD_MAX(last, line->row.line);
	}
	PD_EACH (line, lister->lines)
		if (lister->first_line && line->path == lister->own_path &&
		    line->row.line >= lister->first_line && line->row.line <= last)
			line->owner = PD_NONE;
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return PD_ORDER(a->path, b->path) ?: PD_ORDER(a->owner, b->owner) ?: PD_ORDER(a->row.line, b->row.line);
}

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return PD_ORDER(b->weight, a->weight) ?: pd_text_compare(a->path, b->path) ?: pd_text_compare(a->owner, b->owner);
}

static void make_blocks(struct lister *lister)
{
	const struct line *lines = lister->lines.items;

	for (size_t first = 0, end = 0; first < lister->lines.count; first = end) {
		const struct line *head = &lines[first];
		bool is_own = head->path == lister->own_path && !head->owner, has_cost = false;
		uint64_t weight = 0;

		for (; end < lister->lines.count && lines[end].path == head->path &&
		       lines[end].owner == head->owner;
		     end++) {
			weight = PD_MAX(weight, lines[end].row.children.period);
			has_cost |= lines[end].row.children.samples > 0;
		}
		if (is_own || has_cost)
			PD_PUSH(lister->blocks,
				(struct block){ pd_name_text(lister->names, head->path),
						pd_name_text(lister->names, head->owner),
						is_own ? UINT64_MAX : weight, first, end - first });
	}
	PD_SORT(lister->blocks, compare_blocks);
}

/* Adds the lines from `first` up to a row's own, which have no code. */
static void fill_gap(struct lister *lister, const struct block *block, uint32_t first,
		     const struct pd_annotated_row *next)
{
	PD_LOCAL(pd_buf) text = { 0 };

	if (!first || !next->file || next->line - first > WIDEST_GAP)
		return;
	for (uint32_t line = first; line < next->line && line <= next->file->lines.count; line++) {
		text.length = 0;
		pd_putf(&text, "%.*s:%" PRIu32, PD_TEXT_ARGS(block->path), line);

		pd_name srcline = pd_intern(lister->names, pd_buf_text(&text));

		if (pd_map_get(&lister->line_numbers, srcline))
			continue;
		pd_map_set(&lister->line_numbers, srcline, UINT64_MAX);
		PD_PUSH(lister->listing.rows,
			(struct pd_annotated_row){ .srcline = srcline,
						   .inlined =
							   lister->lines.items[block->first].owner
								   ?: lister->function->symbol,
						   .file = next->file,
						   .line = line,
						   .block = next->block });
	}
}

static void add_rows(struct lister *lister, const struct block *block, struct pd_sources *sources)
{
	const struct line *head = &lister->lines.items[block->first];
	const struct pd_source_file *file =
		head->row.line ? pd_source_file_of(sources, block->path, lister->function,
						   head->row.address)
			       : NULL;
	uint32_t start = head->path == lister->own_path && !head->owner ? lister->first_line : 0;
	uint32_t next = start;

	for (const struct line *line = head; line < head + block->count; line++) {
		struct pd_annotated_row row = line->row;

		row.file = file;
		row.block = block - lister->blocks.items;
		fill_gap(lister, block, next, &row);
		PD_PUSH(lister->listing.rows, row);
		next = PD_MAX(row.line + 1, start);
	}
}

struct pd_annotation pd_list_lines(const struct pd_costs *costs, struct pd_machine_code *code,
				   struct pd_sources *sources)
{
	PD_LOCAL(lister) lister = { .function = code->function,
				    .names = costs->profile->keys->names,
				    .first_line = pd_first_line_of(code->function),
				    .listing.function = code->function };

	add_lines_of_code(&lister, code);
	add_costs(&lister, costs);
	adopt_inner_lines(&lister);
	PD_SORT(lister.lines, compare_lines);
	make_blocks(&lister);
	PD_EACH (block, lister.blocks)
		add_rows(&lister, block, sources);
	return lister.listing;
}
