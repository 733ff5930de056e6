#include "debuginfo/dwarf/abbreviations.h"

enum {
	MAX_ATTRIBUTES = 128, /* some take no bytes, so a unit's size does not bound the work */
	MAX_READINGS = 8,     /* of the section: once for each set of sizes */
};

static int compare_codes(const void *left, const void *right)
{
	const struct pd_abbreviation *a = left, *b = right;

	return PD_ORDER(a->code, b->code);
}

/* Takes what follows the code. False if it is past a limit. */
static bool take_abbreviation(struct pd_cursor *cursor, size_t table_size,
			      struct pd_form_sizes sizes, struct pd_abbreviation *abbreviation)
{
	uint64_t tag = pd_take_varint(cursor), size = 0, count = 0;
	struct pd_attribute attribute;

	abbreviation->tag = PD_MIN(tag, (uint64_t)DW_TAG_hi_user);
	abbreviation->has_children = pd_take_u8(cursor);
	abbreviation->attributes = table_size - cursor->left;
	for (; pd_take_attribute(cursor, &attribute); count++) {
		size += pd_form_size(sizes, attribute.form);
		if (attribute.name == DW_AT_low_pc || attribute.name == DW_AT_ranges)
			abbreviation->has_addresses = true;
	}
	abbreviation->size = PD_MIN(size, (uint64_t)PD_SIZE_VARIES);
	return count <= MAX_ATTRIBUTES;
}

static struct pd_abbreviation_table *take_table(struct pd_cursor *cursor,
						struct pd_form_sizes sizes)
{
	PD_VEC(struct pd_abbreviation) all = { 0 };
	size_t table_size = cursor->left;
	bool is_in_order = true;

	for (uint64_t code; (code = pd_take_varint(cursor));) {
		struct pd_abbreviation abbreviation = { .code = code };

		if (take_abbreviation(cursor, table_size, sizes, &abbreviation) &&
		    code <= UINT32_MAX)
			PD_PUSH(all, abbreviation);
		is_in_order &= code == all.count;
	}
	if (!is_in_order)
		PD_SORT(all, compare_codes);

	struct pd_abbreviation_table *table =
		pd_resize(NULL, 1, sizeof(*table) + all.count * sizeof(*all.items));

	table->count = 0;
	PD_EACH (abbreviation, all)
		table->by_code[table->count++] = *abbreviation;
	free(all.items);
	return table;
}

const struct pd_abbreviation_table *pd_abbreviation_table_at(struct pd_abbreviations *index,
							     struct pd_text section,
							     uint64_t offset,
							     struct pd_form_sizes sizes)
{
	if (offset >= section.length)
		return NULL;
	uint64_t key = offset << 3 | (sizes.address == 8) << 2 | (sizes.offset == 8) << 1 |
		       (sizes.reference == 8);
	struct pd_abbreviation_table *table = pd_map_pointer(&index->tables, key);
	size_t size = PD_MIN(section.length - offset, (uint64_t)UINT32_MAX);
	struct pd_cursor cursor = { section.bytes + offset, .left = size };

	if (table || index->bytes_read > (uint64_t)MAX_READINGS * section.length)
		return table;
	table = take_table(&cursor, sizes);
	index->bytes_read += size - cursor.left;
	pd_map_set(&index->tables, key, (uintptr_t)table);
	return table;
}

void pd_abbreviations_release(struct pd_abbreviations *index)
{
	for (size_t i = 0; i < index->tables.capacity; i++)
		free((void *)(uintptr_t)index->tables.slots[i].value);
	pd_map_release(&index->tables);
	index->bytes_read = 0;
}

const struct pd_abbreviation *pd_search_abbreviations(const struct pd_abbreviation_table *table,
						      uint64_t code)
{
	return code > UINT32_MAX
		       ? NULL
		       : bsearch(&(struct pd_abbreviation){ .code = code }, table->by_code,
				 table->count, sizeof(*table->by_code), compare_codes);
}
