#include "debuginfo/dwarf/checksums.h"

#include "base/cursor.h"

#include <dwarf.h>
#include <endian.h>

enum {
	MD5_SIZE = 16,
	FIRST_VERSION = 5,
};

/* No form is empty, so a list of entries ends with its bytes. */
static struct pd_text take_value(struct pd_cursor *cursor, uint64_t form, size_t offset_size)
{
	switch (form) {
	case DW_FORM_string:
		return pd_take_string(cursor);
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return pd_take(cursor, offset_size);
	case DW_FORM_data1:
		return pd_take(cursor, sizeof(uint8_t));
	case DW_FORM_data2:
		return pd_take(cursor, sizeof(uint16_t));
	case DW_FORM_data4:
		return pd_take(cursor, sizeof(uint32_t));
	case DW_FORM_data8:
		return pd_take(cursor, sizeof(uint64_t));
	case DW_FORM_data16:
		return pd_take(cursor, MD5_SIZE);
	case DW_FORM_block:
		return pd_take(cursor, pd_take_varint(cursor));
	case DW_FORM_udata:
		pd_take_varint(cursor);
		return PD_TEXT("");
	default:
		return pd_take(cursor, UINT64_MAX);
	}
}

/* Reads a list of folders or files, up to the checksum of one entry. */
static struct pd_text take_entries(struct pd_cursor *cursor, size_t offset_size, uint64_t wanted)
{
	unsigned columns = pd_take_u8(cursor);
	const struct pd_cursor layout = *cursor;

	for (unsigned i = 0; i < 2 * columns; i++)
		pd_take_varint(cursor);

	uint64_t count = pd_take_varint(cursor);

	for (uint64_t entry = 0; entry < count && columns && !cursor->overrun; entry++) {
		struct pd_cursor column = layout;

		for (unsigned i = 0; i < columns; i++) {
			uint64_t content = pd_take_varint(&column);
			struct pd_text value =
				take_value(cursor, pd_take_varint(&column), offset_size);

			if (entry == wanted && content == DW_LNCT_MD5)
				return value;
		}
	}
	return PD_TEXT("");
}

struct pd_text pd_checksum_in_line_table(const struct pd_dwarf_file *dwarf, uint64_t offset,
					 uint64_t file)
{
	static const char unknown[MD5_SIZE]; /* as assemblers fill in */
	bool is_little = elf_getident(dwarf->shown, NULL)[EI_DATA] == ELFDATA2LSB;
	struct pd_cursor cursor =
		pd_cursor_at(pd_cursor_over(dwarf->sections[PD_DEBUG_LINE].bytes,
					    is_little != (BYTE_ORDER == LITTLE_ENDIAN)),
			     offset);
	bool is_64_bit = pd_take_u32(&cursor) == UINT32_MAX;
	size_t offset_size = is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);

	pd_take(&cursor, is_64_bit ? offset_size : 0);
	if (pd_take_u16(&cursor) < FIRST_VERSION)
		return PD_TEXT("");
	/* The sizes of an address, a segment and the header, and five bytes on how lines advance.
	 */
	pd_take(&cursor, 2 + offset_size + 5);
	pd_take(&cursor, pd_take_u8(&cursor) - 1); /* the lengths of opcodes */
	take_entries(&cursor, offset_size, UINT64_MAX);

	struct pd_text sum = take_entries(&cursor, offset_size, file);

	return sum.length == MD5_SIZE && memcmp(sum.bytes, unknown, MD5_SIZE) != 0 ? sum
										   : PD_TEXT("");
}
