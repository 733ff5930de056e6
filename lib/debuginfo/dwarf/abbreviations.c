#include "debuginfo/dwarf/abbreviations.h"

enum {
	MAX_ATTRIBUTES = 128,   /* some take no bytes, so a unit's size does not bound the work */
	MAX_READINGS = 16,      /* of the section: twice for each set of sizes */
	USUAL_TABLE = 16 << 10, /* bytes that most fit in */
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
	const char *start = cursor->at;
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

	*table = (struct pd_abbreviation_table){ 0 };
	pd_put(&table->bytes, start, table_size - cursor->left);
	PD_EACH (abbreviation, all)
		table->by_code[table->count++] = *abbreviation;
	free(all.items);
	return table;
}

static void free_table(struct pd_abbreviation_table *table)
{
	if (table)
		pd_buf_release(&table->bytes);
	free(table);
}

/* Only parsing shows where a table ends. */
static struct pd_abbreviation_table *read_table(struct pd_lazy_section *section, uint64_t offset,
						struct pd_form_sizes sizes)
{
	for (size_t least = USUAL_TABLE;;) {
		struct pd_text rest = pd_lazy_section_view(section, offset, least);
		size_t size = PD_MIN(rest.length, (size_t)INT32_MAX);
		struct pd_cursor cursor = { rest.bytes, .left = size };
		struct pd_abbreviation_table *table = take_table(&cursor, sizes);

		if (!cursor.overrun || size < least)
			return table;
		free_table(table);
		least = 2 * size;
	}
}

const struct pd_abbreviation_table *pd_abbreviation_table_at(struct pd_abbreviations *index,
							     struct pd_lazy_section *section,
							     uint64_t offset,
							     struct pd_form_sizes sizes)
{
	uint64_t section_size = pd_lazy_section_size(section);

	if (offset >= section_size)
		return NULL;
	uint64_t key = offset << 3 | (sizes.address == 8) << 2 | (sizes.offset == 8) << 1 |
		       (sizes.reference == 8);

	if (index->last && index->last_key == key)
		return index->last;
	free_table(PD_MOVE(index->last));

	struct pd_abbreviation_table *table = pd_map_pointer(&index->kept, key);

	if (table || index->bytes_read / MAX_READINGS > section_size)
		return table;
	index->last = table = read_table(section, offset, sizes);
	index->last_key = key;
	index->bytes_read += table->bytes.length;
	if (pd_map_get(&index->seen, key))
		pd_abbreviations_keep_last(index);
	pd_map_set(&index->seen, key, true);
	return table;
}

void pd_abbreviations_keep_last(struct pd_abbreviations *index)
{
	if (index->last)
		pd_map_set(&index->kept, index->last_key, (uintptr_t)PD_MOVE(index->last));
}

void pd_abbreviations_release(struct pd_abbreviations *index)
{
	free_table(PD_MOVE(index->last));
	for (size_t i = 0; i < index->kept.capacity; i++)
		free_table((void *)(uintptr_t)index->kept.slots[i].value);
	pd_map_release(&index->kept);
	pd_map_release(&index->seen);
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
