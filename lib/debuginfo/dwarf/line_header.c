#include "debuginfo/dwarf/line_header.h"

enum {
	MD5_SIZE = 16,
};

struct header_reader {
	struct pd_cursor cursor;
	uint8_t offset_size;
	struct pd_dwarf_file *dwarf;
};

struct entry_value {
	struct pd_text bytes;
	uint64_t number;
};

static uint64_t take_offset(struct header_reader *reader)
{
	return pd_take_sized(&reader->cursor, reader->offset_size);
}

/* No form is empty, so a list of entries ends with its bytes. */
static struct entry_value take_value(struct header_reader *reader, uint64_t form)
{
	struct pd_cursor *cursor = &reader->cursor;

	switch (form) {
	case DW_FORM_string:
		return (struct entry_value){ .bytes = pd_take_string(cursor) };
	case DW_FORM_line_strp:
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return (struct entry_value){ .bytes = pd_dwarf_path_at(pd_dwarf_string_start(
						     reader->dwarf, form, take_offset(reader))) };
	case DW_FORM_data1:
		return (struct entry_value){ .number = pd_take_u8(cursor) };
	case DW_FORM_data2:
		return (struct entry_value){ .number = pd_take_u16(cursor) };
	case DW_FORM_data4:
		return (struct entry_value){ .number = pd_take_u32(cursor) };
	case DW_FORM_data8:
		return (struct entry_value){ .number = pd_take_u64(cursor) };
	case DW_FORM_udata:
		return (struct entry_value){ .number = pd_take_varint(cursor) };
	case DW_FORM_data16:
		return (struct entry_value){ .bytes = pd_take(cursor, MD5_SIZE) };
	case DW_FORM_block:
		return (struct entry_value){ .bytes = pd_take(cursor, pd_take_varint(cursor)) };
	default:
		return (struct entry_value){ .bytes = pd_take(cursor, UINT64_MAX) };
	}
}

/* The list starts with what its entries hold, and in which forms. */
static void take_entries(struct header_reader *reader, struct pd_line_entries *entries)
{
	struct pd_cursor *cursor = &reader->cursor;
	unsigned columns = pd_take_u8(cursor);
	const struct pd_cursor layout = *cursor;

	for (unsigned i = 0; i < 2 * columns; i++)
		pd_take_varint(cursor);
	for (uint64_t left = pd_take_varint(cursor); left && columns && !cursor->overrun; left--) {
		struct pd_cursor column = layout;
		struct pd_line_entry entry = { 0 };

		for (unsigned i = 0; i < columns; i++) {
			uint64_t content = pd_take_varint(&column);
			struct entry_value value = take_value(reader, pd_take_varint(&column));

			if (content == DW_LNCT_path)
				entry.name = value.bytes;
			else if (content == DW_LNCT_directory_index)
				entry.folder = value.number;
			else if (content == DW_LNCT_MD5 && value.bytes.length == MD5_SIZE)
				entry.md5 = value.bytes.bytes;
		}
		PD_PUSH(entries->list, entry);
	}
}

/* Before version 5 both lists count from 1, and each ends with an empty name. */
static void take_old_entries(struct pd_cursor *cursor, struct pd_line_header *header)
{
	struct pd_line_entry entry = { 0 };

	do
		PD_PUSH(header->folders.list, entry);
	while ((entry.name = pd_take_string(cursor)).length);
	PD_PUSH(header->files.list, entry);
	while ((entry.name = pd_take_string(cursor)).length) {
		entry.folder = pd_take_varint(cursor);
		pd_take_varint(cursor); /* its time */
		pd_take_varint(cursor); /* and size */
		PD_PUSH(header->files.list, entry);
	}
}

bool pd_line_header_read(struct pd_line_header *header, struct pd_dwarf_file *dwarf,
			 struct pd_text table, struct pd_cursor *program)
{
	struct header_reader reader = { pd_cursor_over(table, dwarf->swap), .dwarf = dwarf };
	struct pd_cursor *cursor = &reader.cursor;
	uint64_t size = pd_take_unit_length(cursor, &reader.offset_size);

	*cursor = pd_cursor_over(pd_take(cursor, size), cursor->swap);
	unsigned version = pd_take_u16(cursor);

	*header = (struct pd_line_header){ 0 };
	if (version < 2 || version > 5)
		return false;
	pd_take(cursor, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
	size = take_offset(&reader);
	*program = *cursor;
	pd_put_text(&header->bytes, pd_take(program, size));
	*cursor = pd_cursor_over(pd_buf_text(&header->bytes), cursor->swap);
	header->address_step = pd_take_u8(cursor);
	pd_take(cursor, version >= 4 ? 2 : 1); /* for VLIW, and for breakpoints */
	header->line_base = (int8_t)pd_take_u8(cursor);
	header->line_range = pd_take_u8(cursor);
	header->first_special_opcode = pd_take_u8(cursor);
	header->operand_counts = pd_take(cursor, header->first_special_opcode - 1);
	if (version >= 5) {
		take_entries(&reader, &header->folders);
		take_entries(&reader, &header->files);
	} else {
		take_old_entries(cursor, header);
	}
	PD_TRIM(header->files.list);
	return !cursor->overrun && header->line_range;
}

void pd_line_header_release(struct pd_line_header *header)
{
	pd_buf_release(&header->bytes);
	free(header->folders.list.items);
	free(header->files.list.items);
	*header = (struct pd_line_header){ 0 };
}

static void put_folder(struct pd_buf *out, struct pd_text folder)
{
	pd_put_text(out, folder);
	pd_put_repeated(out, '/', folder.length > 0);
}

static bool is_within(struct pd_text folder, struct pd_text outer)
{
	return pd_take_prefix(&folder, outer) && (!folder.length || folder.bytes[0] == '/');
}

bool pd_put_line_file(struct pd_buf *out, const struct pd_line_header *header, uint64_t file,
		      struct pd_text unit_folder)
{
	const struct pd_line_entry *entry =
		file < header->files.list.count ? &header->files.list.items[file] : NULL;

	if (!entry || !entry->name.length || entry->folder >= header->folders.list.count)
		return false;
	struct pd_text folder = header->folders.list.items[entry->folder].name;

	if (entry->name.bytes[0] != '/') {
		/* The unit's own folder may be relative too, and others may repeat it. */
		if (!pd_text_starts(folder, PD_TEXT("/")) && !is_within(folder, unit_folder))
			put_folder(out, unit_folder);
		put_folder(out, folder);
	}
	pd_put_text(out, entry->name);
	return true;
}

struct pd_text pd_checksum_of_line_file(const struct pd_line_header *header, uint64_t file)
{
	static const char unknown[MD5_SIZE]; /* as assemblers fill in */
	const char *sum = header->files.list.items[file].md5;

	return sum && memcmp(sum, unknown, MD5_SIZE) != 0 ? (struct pd_text){ sum, MD5_SIZE }
							  : PD_TEXT("");
}
