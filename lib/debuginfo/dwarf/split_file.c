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
	struct pd_section index;
	struct pd_dwarf_file *dwarf;
};

struct pd_split_file *pd_split_file_new(struct pd_elf_file *binary)
{
	struct pd_split_file *file = PD_NEW(pd_split_file);
	Elf *elf = binary->elf;

	file->binary = binary;
	for (Elf_Scn *info = NULL; (info = pd_section_next_named(elf, info, "debug_info.dwo"));)
		PD_PUSH(file->infos, pd_section_read(elf, info));
	file->index = pd_section_read_named(elf, "debug_cu_index");
	file->dwarf = pd_dwarf_file_new(binary, PD_DWARF_SPLIT);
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
	pd_dwarf_file_free(file->dwarf);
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

static bool narrow_by_index(struct pd_cursor index, uint64_t id, struct pd_cursor *info,
			    struct pd_unit_tables *starts)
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

		if (column == COLUMN_INFO) {
			pd_take(info, offset);
			info->left = PD_MIN(info->left, (size_t)size);
		} else if (column == COLUMN_ABBREVIATIONS) {
			starts->abbreviations = offset;
		} else if (column == COLUMN_STRING_OFFSETS) {
			starts->string_offsets = offset;
		} else if (column == COLUMN_RANGE_LISTS) {
			starts->range_lists = offset;
		}
	}
	return !sizes.overrun;
}

static struct pd_text take_unit(struct pd_cursor *units)
{
	struct pd_cursor rest = *units;
	uint64_t length = pd_take_unit_length(&rest, &(uint8_t){ 0 });

	return pd_take(units, units->left - rest.left + PD_MIN(length, (uint64_t)rest.left));
}

bool pd_split_file_unit(const struct pd_split_file *file, const struct pd_unit *skeleton,
			struct pd_unit *unit)
{
	struct pd_cursor index = pd_cursor_over(file->index.bytes, file->dwarf->swap);

	PD_EACH (info, file->infos) {
		struct pd_cursor units = pd_cursor_over(info->bytes, index.swap);
		struct pd_unit_tables starts = { 0 };

		if (index.left &&
		    !narrow_by_index(index, skeleton->top.split_id.number, &units, &starts))
			return false;
		for (size_t size = units.left; units.left;) {
			uint64_t offset = size - units.left;

			if (pd_unit_open_split(unit, file->dwarf, offset, take_unit(&units), starts,
					       skeleton))
				return true;
		}
	}
	return false;
}

struct pd_elf_file *pd_split_file_changed(const struct pd_split_file *file)
{
	return file && pd_elf_file_has_changed(file->binary) ? file->binary : NULL;
}
