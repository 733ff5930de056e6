/*
 * Branches go into BOLT's pre-aggregated form, by address. In versions 16 and 19 that cannot hold
 * plain samples, so those go into its .fdata, by function.
 */
#include "feedback/counts.h"

#include <inttypes.h>

static void put_address(struct pd_buf *out, uint64_t address)
{
	if (address == PD_ELSEWHERE)
		pd_put_string(out, " X:0");
	else
		pd_putf(out, " %" PRIx64, address);
}

static bool write_branches(const struct pd_counts *counts, struct pd_output *output)
{
	struct pd_buf *out = &output->buf;

	PD_EACH (count, counts->list) {
		bool is_branch = count->kind == PD_COUNT_BRANCH;

		pd_put_char(out, is_branch ? 'B' : count->kind == PD_COUNT_RANGE ? 'F' : 'f');
		put_address(out, count->from);
		put_address(out, count->to);
		pd_putf(out, " %" PRIu64, count->times);
		if (is_branch)
			pd_putf(out, " %" PRIu64, count->mispredicted);
		pd_put_char(out, '\n');
		if (!pd_output_drain(output))
			return false;
	}
	return true;
}

/* BOLT numbers the local symbols of one name from 1, by address. The caller frees the numbers. */
static uint32_t *number_locals(const struct pd_symtab *table)
{
	uint32_t *numbers = pd_alloc(table->symbols.count, sizeof(*numbers));
	PD_LOCAL(pd_keyset) names = { 0 };
	PD_VEC(uint32_t) last = { 0 };

	PD_EACH (symbol, table->symbols) {
		const char *name = table->strings.bytes + symbol->text;

		if (symbol->binding == PD_LOCAL_BINDING)
			numbers[symbol - table->symbols.items] =
				++*PD_SLOT(last, pd_keyset_add(&names, name, strlen(name)));
	}
	free(last.items);
	return numbers;
}

/* The outermost symbol there, under its first name: that is from .symtab, which BOLT reads. */
static const struct pd_symbol *function_at(const struct pd_symtab *table, uint64_t address)
{
	const struct pd_symbol *symbols = table->symbols.items;
	const struct pd_symbol *found = pd_symtab_find(table, address, &PD_VALID_EVERYWHERE);

	if (!found)
		return NULL;
	while (found->outer &&
	       address - symbols[found->outer - 1].start < symbols[found->outer - 1].size)
		found = &symbols[found->outer - 1];
	for (const struct pd_symbol *alias = found;
	     alias > symbols && alias[-1].start == found->start;)
		if (!(--alias)->is_label)
			found = alias;
	return strchr(table->strings.bytes + found->text, '\n') ? NULL : found;
}

static void put_name(struct pd_buf *out, const char *name)
{
	for (; *name; name++) {
		if (*name == ' ' || *name == '\\')
			pd_put_char(out, '\\');
		pd_put_char(out, *name);
	}
}

static bool write_samples(const struct pd_counts *counts, struct pd_output *output)
{
	if (!counts->build->files.symbols)
		return pd_fail(
			output->diag,
			"%s: it is stripped, and BOLT needs its symbols; add the file as it was linked with pd-archive, or use --symfs",
			counts->path);
	const struct pd_symtab *table = pd_elf_build_symbols(counts->build);
	PD_AUTO_FREE uint32_t *numbers = number_locals(table);
	struct pd_buf *out = &output->buf;
	uint64_t all = 0, nameless = 0;

	pd_put_string(out, "no_lbr ");
	for (size_t i = 0; i < counts->event.length; i++)
		pd_put_char(out, counts->event.bytes[i] == ' ' ? '_' : counts->event.bytes[i]);
	pd_put_string(out, ":\n");
	PD_EACH (count, counts->list) {
		const struct pd_symbol *function = function_at(table, count->from);

		pd_add_times(&all, count->times);
		if (!function) {
			pd_add_times(&nameless, count->times);
			continue;
		}
		pd_put_string(out, "1 ");
		put_name(out, table->strings.bytes + function->text);
		if (function->binding == PD_LOCAL_BINDING)
			pd_putf(out, "/%" PRIu32, numbers[function - table->symbols.items]);
		pd_putf(out, " %" PRIx64 " %" PRIu64 "\n", count->from - function->start,
			count->times);
		if (!pd_output_drain(output))
			return false;
	}
	if (nameless)
		pd_say(output->diag, nameless < all / 100 ? PD_DETAIL : PD_WARNING,
		       "%s: left out %" PRIu64 " of %" PRIu64
		       " samples that no symbol covers, such as those in the PLT",
		       counts->path, nameless, all);
	return true;
}

bool pd_write_bolt(const struct pd_counts *counts, struct pd_output *output)
{
	bool has_branches = counts->list.items->kind != PD_COUNT_SAMPLE;

	return (has_branches ? write_branches : write_samples)(counts, output);
}
