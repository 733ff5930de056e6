/*
 * symtab: address ranges with names. A zeroed struct is empty.
 *
 * Add symbols in any order, finish once, then look up. The table owns a copy of every name, so it
 * outlives the file that it came from. Aliases are ranked, and names demangled, only when hit.
 */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "debuginfo/symbols/function.h"

#define PD_NAMELESS UINT32_MAX /* shown as its start address */

enum pd_binding {
	PD_WEAK,
	PD_LOCAL_BINDING,
	PD_GLOBAL,
};

struct pd_symbol {
	uint64_t start;
	uint32_t size;  /* for a label: its largest possible size */
	uint32_t text;  /* offset in `strings`, or PD_NAMELESS */
	uint32_t outer; /* set by the table: 1 + the index of a symbol that holds `start` too */
	uint8_t binding;
	bool is_label;    /* it has no size, and reaches to the next symbol */
	bool is_stub;     /* shown with @plt */
	bool is_indirect; /* a GNU_IFUNC */
};

struct pd_symtab {
	PD_VEC(struct pd_symbol) symbols;
	struct pd_buf strings;
	bool demangles, is_finished;
	struct pd_map shown; /* index to name */
};

void pd_symtab_release(struct pd_symtab *table);

/* Copies a name. PD_NAMELESS if the table would pass 4 GB. */
uint32_t pd_symtab_keep_text(struct pd_symtab *table, struct pd_text text);

/* The same, but faster. */
static inline uint32_t pd_symtab_keep_with_slack(struct pd_symtab *table, struct pd_text text)
{
	size_t offset = table->strings.length;

	if (text.length >= PD_NAMELESS - offset)
		return PD_NAMELESS;
	pd_put_with_slack(&table->strings, text);
	pd_put_char(&table->strings, 0);
	return offset;
}

/* Ends each label at the next start in `others`, which must be finished. */
void pd_symtab_end_labels(struct pd_symtab *table, const struct pd_symtab *others);
void pd_symtab_finish(struct pd_symtab *table);

/* The innermost symbol that holds the address, or NULL. Narrows `valid`. */
const struct pd_symbol *pd_symtab_find(const struct pd_symtab *table, uint64_t address,
				       struct pd_valid_range *valid);
/* Sets the function's extent and name. The name is that of the symbol's preferred alias. */
void pd_symtab_describe(struct pd_symtab *table, const struct pd_symbol *symbol, uint64_t address,
			struct pd_names *names, struct pd_function *function);
/* A slow search. */
bool pd_symtab_address_of(const struct pd_symtab *table, const char *name, uint64_t *address);
