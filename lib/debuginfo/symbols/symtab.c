#include "debuginfo/symbols/symtab.h"

#include "base/radix.h"
#include "debuginfo/symbols/demangle.h"

enum {
	PAGE = 4096,
	MAX_NESTING = 64,
};

void pd_symtab_release(struct pd_symtab *table)
{
	free(table->symbols.items);
	pd_buf_release(&table->strings);
	pd_map_release(&table->shown);
	*table = (struct pd_symtab){ 0 };
}

uint32_t pd_symtab_keep_text(struct pd_symtab *table, struct pd_text text)
{
	size_t offset = table->strings.length;

	if (text.length >= PD_NAMELESS - offset)
		return PD_NAMELESS;
	pd_put_text(&table->strings, text);
	pd_put_char(&table->strings, 0);
	return offset;
}

static bool holds(const struct pd_symbol *symbol, uint64_t address)
{
	return address - symbol->start < symbol->size;
}

/* From symbol `number` - 1 outwards, to the first that holds the address. 0 if none does. */
static uint32_t climb(const struct pd_symtab *table, uint32_t number, uint64_t address)
{
	for (int depth = 0; number && depth < MAX_NESTING; depth++) {
		if (holds(&table->symbols.items[number - 1], address))
			return number;
		number = table->symbols.items[number - 1].outer;
	}
	return 0;
}

/* Aliases that are no longer than this one hold nothing that it does not. */
static uint32_t skip_aliases(const struct pd_symtab *table, const struct pd_symbol *symbol,
			     uint32_t number)
{
	const struct pd_symbol *symbols = table->symbols.items;

	while (number && symbols[number - 1].start == symbol->start &&
	       symbols[number - 1].size <= symbol->size)
		number = symbols[number - 1].outer;
	return number;
}

/* Only the last label at an address gets a size, as in perf, and none leaves its function. */
static void stretch_label(struct pd_symtab *table, uint32_t index, uint32_t number)
{
	struct pd_symbol *label = &table->symbols.items[index];
	uint64_t room = index + 1 < table->symbols.count ? label[1].start - label->start
							 : PAGE + -label->start % PAGE;

	if (number) {
		const struct pd_symbol *outer = &table->symbols.items[number - 1];

		room = PD_MIN(room, outer->size - (label->start - outer->start));
	}
	label->size = PD_MIN(label->size, room);
}

void pd_symtab_finish(struct pd_symtab *table)
{
	table->is_finished = true;
	PD_RADIX_SORT(table->symbols); /* stable, which the ranking of aliases needs */
	for (size_t i = 0; i < table->symbols.count; i++) {
		struct pd_symbol *symbol = &table->symbols.items[i];
		uint32_t around = climb(table, i, symbol->start);

		symbol->size = PD_MIN(symbol->size, UINT64_MAX - symbol->start);
		if (symbol->is_label)
			stretch_label(table, i, around);
		symbol->outer = skip_aliases(table, symbol, around);
	}
}

static size_t count_up_to(const struct pd_symtab *table, uint64_t address)
{
	const struct pd_symbol *symbols = table->symbols.items;
	size_t low = 0, left = table->symbols.count;

	/*
	 * It has no branch to mispredict, and both of the next step's candidates are on their way.
	 */
	for (; left > 1; left -= left / 2) {
		__builtin_prefetch(&symbols[low + left / 4]);
		__builtin_prefetch(&symbols[low + left / 2 + left / 4]);
		low += symbols[low + left / 2].start <= address ? left / 2 : 0;
	}
	return low + (left && symbols[low].start <= address);
}

void pd_symtab_end_labels(struct pd_symtab *table, const struct pd_symtab *others)
{
	uint64_t from = 0,
		 end = 0; /* a gap between the others, where the next label mostly is too */

	PD_EACH (label, table->symbols) {
		if (!label->is_label)
			continue;
		if (label->start < from || label->start >= end) {
			size_t next = count_up_to(others, from = label->start);

			end = next < others->symbols.count ? others->symbols.items[next].start
							   : UINT64_MAX;
		}
		label->size = PD_MIN(label->size, end - label->start);
	}
}

const struct pd_symbol *pd_symtab_find(const struct pd_symtab *table, uint64_t address,
				       struct pd_valid_range *valid)
{
	size_t low = count_up_to(table, address);
	const struct pd_symbol *symbols = table->symbols.items;
	uint32_t found = climb(table, low, address);

	if (low < table->symbols.count)
		valid->ahead = PD_MIN(valid->ahead, symbols[low].start - address - 1);
	if (low)
		valid->back = PD_MIN(valid->back, address - symbols[low - 1].start);
	for (uint32_t passed = low, depth = 0; passed != found && depth < MAX_NESTING; depth++) {
		const struct pd_symbol *ended = &symbols[passed - 1];

		valid->back = PD_MIN(valid->back, address - ended->start - ended->size);
		passed = ended->outer;
	}
	if (!found)
		return NULL;
	valid->ahead = PD_MIN(valid->ahead,
			      symbols[found - 1].size - (address - symbols[found - 1].start) - 1);
	return &symbols[found - 1];
}

static void spell(const struct pd_symtab *table, const struct pd_symbol *symbol,
		  struct pd_buf *name)
{
	name->length = 0;
	if (symbol->text == PD_NAMELESS) {
		pd_put_string(name, "0x");
		pd_put_hex(name, symbol->start);
	} else if (table->demangles) {
		pd_put_demangled(name, table->strings.bytes + symbol->text);
	} else {
		pd_put_string(name, table->strings.bytes + symbol->text);
	}
	if (symbol->is_stub)
		pd_put_string(name, "@plt");
}

/* Strong before weak, global before local, then few leading underscores, then long. */
static uint64_t rank(const struct pd_symbol *symbol, struct pd_buf *name)
{
	size_t underscores = strspn(pd_buf_string(name), "_");

	return (uint64_t)symbol->binding << 48 |
	       (uint64_t)(UINT16_MAX - (uint16_t)underscores) << 32 | (uint32_t)name->length;
}

static pd_name choose_alias(const struct pd_symtab *table, const struct pd_symbol *symbol,
			    struct pd_names *names)
{
	const struct pd_symbol *end = table->symbols.items + table->symbols.count;
	const struct pd_symbol *alias = symbol;
	PD_LOCAL(pd_buf) best = { 0 };
	PD_LOCAL(pd_buf) name = { 0 };
	uint64_t best_rank = 0;

	while (alias > table->symbols.items && alias[-1].start == symbol->start)
		alias--;
	for (; alias < end && alias->start == symbol->start; alias++) {
		/* A shorter one may end before the address. A label's end is only a guess. */
		if (!alias->size || (alias->size < symbol->size && !symbol->is_label))
			continue;
		spell(table, alias, &name);
		if (rank(alias, &name) > best_rank) {
			best_rank = rank(alias, &name);
			best.length = 0;
			pd_put_text(&best, pd_buf_text(&name));
		}
	}
	return best.length ? pd_intern(names, pd_buf_text(&best)) : PD_UNKNOWN;
}

void pd_symtab_describe(struct pd_symtab *table, const struct pd_symbol *symbol, uint64_t address,
			struct pd_names *names, struct pd_function *function)
{
	size_t index = symbol - table->symbols.items;

	function->offset = address - symbol->start;
	function->size = symbol->size;
	function->name = pd_map_get(&table->shown, index);
	if (!function->name) {
		function->name = choose_alias(table, symbol, names);
		pd_map_set(&table->shown, index, function->name);
	}
}

bool pd_symtab_address_of(const struct pd_symtab *table, const char *name, uint64_t *address)
{
	for (size_t i = 0; i < table->symbols.count; i++) {
		const struct pd_symbol *symbol = &table->symbols.items[i];

		if (symbol->text != PD_NAMELESS &&
		    !strcmp(table->strings.bytes + symbol->text, name)) {
			*address = symbol->start;
			return true;
		}
	}
	return false;
}
