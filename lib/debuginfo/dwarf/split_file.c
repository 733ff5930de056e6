#include "debuginfo/dwarf/split_file.h"

/* The columns of a package's index. Only DWARF 5 has range lists. */
enum {
	COLUMN_INFO = 1,
	COLUMN_ABBREVIATIONS = 3,
	COLUMN_STRING_OFFSETS = 6,
	COLUMN_RANGE_LISTS = 8,
};

struct pd_split_file {
	struct pd_elf_file *binary;
	PD_VEC(struct pd_section) infos; /* gcc gives each type unit a section of its own */
	struct pd_section index, abbreviations, string_offsets, strings, range_lists;
};

struct pd_split_file *pd_split_file_new(struct pd_elf_file *binary)
{
	struct pd_split_file *file = PD_NEW(pd_split_file);
	Elf *elf = binary->elf;

	file->binary = binary;
	for (Elf_Scn *info = NULL; (info = pd_section_next_named(elf, info, "debug_info.dwo"));)
		PD_PUSH(file->infos, pd_section_read(elf, info));
	file->index = pd_section_read_named(elf, "debug_cu_index");
	file->abbreviations = pd_section_read_named(elf, "debug_abbrev.dwo");
	file->string_offsets = pd_section_read_named(elf, "debug_str_offsets.dwo");
	file->strings = pd_section_read_named(elf, "debug_str.dwo");
	file->range_lists = pd_section_read_named(elf, "debug_rnglists.dwo");
	return file;
}

struct pd_elf_file *pd_split_file_binary(const struct pd_split_file *file)
{
	return file->binary;
}

void pd_split_file_free(struct pd_split_file *file)
{
	PD_EACH (info, file->infos)
		pd_section_release(info);
	free(file->infos.items);
	pd_section_release(&file->index);
	pd_section_release(&file->abbreviations);
	pd_section_release(&file->string_offsets);
	pd_section_release(&file->strings);
	pd_section_release(&file->range_lists);
	pd_elf_file_free(file->binary);
	free(file);
}

/* Rows count from 1; 0 is none. Takes the hash table off the cursor. */
static uint32_t find_row(struct pd_cursor *index, uint32_t slots, uint64_t id)
{
	struct pd_cursor ids = pd_cursor_over(pd_take_array(index, slots, 8), index->swap);
	struct pd_cursor rows = pd_cursor_over(pd_take_array(index, slots, 4), index->swap);

	for (uint64_t tried = 0; tried < slots && !index->overrun; tried++) {
		uint64_t slot = (id + tried * (id >> 32 | 1)) & (slots - 1);
		struct pd_cursor its_id = pd_cursor_at(ids, slot * 8);
		struct pd_cursor its_row = pd_cursor_at(rows, slot * 4);
		uint32_t row = pd_take_u32(&its_row);

		if (!row || pd_take_u64(&its_id) == id)
			return row;
	}
	return 0;
}

static void narrow(struct pd_text *section, uint32_t offset, uint32_t size)
{
	struct pd_cursor cursor = pd_cursor_at(pd_cursor_over(*section, false), offset);

	*section = pd_take(&cursor, size);
}

static bool narrow_by_index(struct pd_cursor index, uint64_t id, struct pd_text *info,
			    struct pd_split_parts *parts)
{
	pd_take_u32(&index); /* version */
	uint32_t columns = pd_take_u32(&index), units = pd_take_u32(&index);
	uint32_t row = find_row(&index, pd_take_u32(&index), id);
	uint64_t row_size = (uint64_t)columns * 4;

	if (!row || row > units || row_size > index.left)
		return false;

	struct pd_cursor offsets = pd_cursor_at(index, row * row_size);
	struct pd_cursor sizes = pd_cursor_at(offsets, units * row_size);

	for (uint32_t i = 0; i < columns; i++) {
		uint32_t column = pd_take_u32(&index);
		uint32_t offset = pd_take_u32(&offsets), size = pd_take_u32(&sizes);

		if (column == COLUMN_INFO)
			narrow(info, offset, size);
		else if (column == COLUMN_ABBREVIATIONS)
			narrow(&parts->abbreviations, offset, size);
		else if (column == COLUMN_STRING_OFFSETS)
			narrow(&parts->string_offsets, offset, size);
		else if (column == COLUMN_RANGE_LISTS)
			narrow(&parts->range_lists, offset, size);
	}
	return !sizes.overrun;
}

bool pd_split_file_parts(const struct pd_split_file *file, uint64_t id, size_t number,
			 struct pd_split_parts *parts)
{
	if (number >= file->infos.count)
		return false;

	struct pd_text info = file->infos.items[number].bytes;
	struct pd_cursor index = pd_elf_cursor(file->binary->elf, file->index.bytes);

	*parts = (struct pd_split_parts){ .abbreviations = file->abbreviations.bytes,
					  .string_offsets = file->string_offsets.bytes,
					  .strings = file->strings.bytes,
					  .range_lists = file->range_lists.bytes };
	if (index.left && !narrow_by_index(index, id, &info, parts))
		return false;
	parts->info = pd_cursor_over(info, index.swap);
	return true;
}

struct pd_elf_file *pd_split_file_changed(const struct pd_split_file *file)
{
	return file && pd_elf_file_has_changed(file->binary) ? file->binary : NULL;
}
