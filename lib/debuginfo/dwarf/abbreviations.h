/*
 * abbreviations: an index of .debug_abbrev, which says what each kind of DIE holds.
 *
 * A table is copied and indexed when a unit first uses it. Most tables serve one unit, so a table
 * is freed when the next is read, unless it has been needed before.
 */
#pragma once

#include "base/map.h"
#include "debuginfo/dwarf/forms.h"
#include "debuginfo/dwarf/lazy_section.h"

struct pd_abbreviation {
	uint32_t code;
	uint32_t attributes; /* their offset from the start of the table */
	uint16_t tag;
	uint8_t size; /* of all the values, or PD_SIZE_VARIES */
	bool has_children : 1;
	bool has_addresses : 1;
};

struct pd_abbreviation_table {
	struct pd_buf bytes;
	size_t count;
	struct pd_abbreviation by_code[];
};

/* A zeroed struct is empty. */
struct pd_abbreviations {
	struct pd_map kept, seen;           /* by a table's offset and sizes */
	struct pd_abbreviation_table *last; /* NULL if that was kept */
	uint64_t last_key;
	uint64_t bytes_read;
};

/* Borrowed until the next call. NULL if the tables overlap too much to be real. */
const struct pd_abbreviation_table *pd_abbreviation_table_at(struct pd_abbreviations *index,
							     struct pd_lazy_section *section,
							     uint64_t offset,
							     struct pd_form_sizes sizes);
/* Makes the table that it last gave stay until the index is released. */
void pd_abbreviations_keep_last(struct pd_abbreviations *index);
/* Leaves the index empty and usable. */
void pd_abbreviations_release(struct pd_abbreviations *index);

/* The slow part of pd_abbreviation_of. */
const struct pd_abbreviation *pd_search_abbreviations(const struct pd_abbreviation_table *table,
						      uint64_t code);

/* NULL if there is none. */
static inline const struct pd_abbreviation *
pd_abbreviation_of(const struct pd_abbreviation_table *table, uint64_t code)
{
	return code - 1 < table->count && table->by_code[code - 1].code == code
		       ? &table->by_code[code - 1]
		       : pd_search_abbreviations(table, code);
}

struct pd_attribute {
	uint64_t name, form;
	uint64_t constant; /* the value, if that is the same in every DIE */
};

/* False at the end of an abbreviation. */
static inline bool pd_take_attribute(struct pd_cursor *cursor, struct pd_attribute *attribute)
{
	attribute->name = pd_take_varint(cursor);
	attribute->form = pd_take_varint(cursor);
	attribute->constant =
		attribute->form == DW_FORM_implicit_const ? pd_take_varint(cursor) : 0;
	return attribute->name;
}
