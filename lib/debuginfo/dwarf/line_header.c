#include "debuginfo/dwarf/line_header.h"

#include <limits.h>

enum {
	MD5_SIZE = 16,
};

/* Before version 5 the layouts are fixed. */
static const char old_folder_layout[] = { DW_LNCT_path, DW_FORM_string };
static const char old_file_layout[] = {
	DW_LNCT_path,  DW_FORM_string, DW_LNCT_directory_index, DW_FORM_udata, DW_LNCT_timestamp,
	DW_FORM_udata, DW_LNCT_size,   DW_FORM_udata,
};

struct entry_value {
	struct pd_text bytes;
	struct pd_dwarf_string string; /* if those are in another section */
	uint64_t number;
};

/* A file, or a folder, which has only a name. */
struct entry {
	struct entry_value name;
	uint64_t folder;
	const char *md5; /* or NULL */
};

struct entry_start {
	uint64_t offset;
};

/* No form is empty, so a list of entries ends with its bytes. */
static struct entry_value take_value(const struct pd_line_header *header, struct pd_cursor *cursor,
				     uint64_t form)
{
	switch (form) {
	case DW_FORM_string:
		return (struct entry_value){ .bytes = pd_take_string(cursor) };
	case DW_FORM_line_strp:
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return (struct entry_value){ .string = pd_dwarf_string_of(
						     form,
						     pd_take_sized(cursor, header->offset_size)) };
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

static struct entry take_entry(const struct pd_line_header *header, struct pd_text layout,
			       struct pd_cursor *cursor)
{
	struct entry entry = { 0 };

	for (struct pd_cursor columns = pd_cursor_over(layout, false); columns.left;) {
		uint64_t content = pd_take_varint(&columns);
		struct entry_value value = take_value(header, cursor, pd_take_varint(&columns));

		if (content == DW_LNCT_path)
			entry.name = value;
		else if (content == DW_LNCT_directory_index)
			entry.folder = value.number;
		else if (content == DW_LNCT_MD5 && value.bytes.length == MD5_SIZE)
			entry.md5 = value.bytes.bytes;
	}
	return entry;
}

static struct pd_cursor header_bytes(const struct pd_line_header *header)
{
	return pd_cursor_over(pd_buf_text(&header->bytes), header->dwarf->swap);
}

static struct entry entry_numbered(const struct pd_line_header *header,
				   const struct pd_line_entries *entries, size_t number)
{
	struct pd_cursor cursor =
		pd_cursor_at(header_bytes(header), pd_slim_at(&entries->starts, number));

	return take_entry(header, entries->layout, &cursor);
}

static struct pd_text take_layout(struct pd_cursor *cursor)
{
	unsigned columns = pd_take_u8(cursor);
	struct pd_cursor start = *cursor;

	for (unsigned i = 0; i < 2 * columns; i++)
		pd_take_varint(cursor);
	return pd_take(&start, start.left - cursor->left);
}

/* The list starts with its layout and its length. */
static struct pd_line_entries take_entries(const struct pd_line_header *header,
					   struct pd_cursor *cursor)
{
	struct pd_line_entries entries = { .layout = take_layout(cursor) };
	PD_VEC(struct entry_start) starts = { 0 };

	for (uint64_t left = pd_take_varint(cursor);
	     left && entries.layout.length && !cursor->overrun; left--) {
		PD_PUSH(starts, (struct entry_start){ header->bytes.length - cursor->left });
		take_entry(header, entries.layout, cursor);
	}
	entries.starts = PD_SLIM(starts, offset);
	free(starts.items);
	return entries;
}

/* Before version 5 a list counts from 1, and ends with an empty name. */
static struct pd_line_entries take_old_entries(const struct pd_line_header *header,
					       struct pd_cursor *cursor, struct pd_text layout)
{
	struct pd_line_entries entries = { .layout = layout };
	PD_VEC(struct entry_start) starts = { 0 };

	PD_PUSH(starts, (struct entry_start){ header->bytes.length }); /* reads as empty */
	while (cursor->left && *cursor->at) {
		PD_PUSH(starts, (struct entry_start){ header->bytes.length - cursor->left });
		take_entry(header, layout, cursor);
	}
	pd_take_u8(cursor);
	entries.starts = PD_SLIM(starts, offset);
	free(starts.items);
	return entries;
}

bool pd_line_header_read(struct pd_line_header *header, struct pd_dwarf_file *dwarf,
			 struct pd_text table, struct pd_cursor *program)
{
	struct pd_cursor cursor = pd_cursor_over(table, dwarf->swap);

	*header = (struct pd_line_header){ .dwarf = dwarf };
	uint64_t size = pd_take_unit_length(&cursor, &header->offset_size);

	cursor = pd_cursor_over(pd_take(&cursor, size), cursor.swap);
	unsigned version = pd_take_u16(&cursor);

	if (version < 2 || version > 5)
		return false;
	pd_take(&cursor, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
	size = pd_take_sized(&cursor, header->offset_size);
	*program = cursor;
	pd_put_text(&header->bytes, pd_take(program, size));
	cursor = header_bytes(header);
	header->address_step = pd_take_u8(&cursor);
	pd_take(&cursor, version >= 4 ? 2 : 1); /* for VLIW, and for breakpoints */
	header->line_base = (int8_t)pd_take_u8(&cursor);
	header->line_range = pd_take_u8(&cursor);
	header->first_special_opcode = pd_take_u8(&cursor);
	header->operand_counts = pd_take(&cursor, header->first_special_opcode - 1);
	if (version >= 5) {
		header->folders = take_entries(header, &cursor);
		header->files = take_entries(header, &cursor);
	} else {
		header->folders = take_old_entries(
			header, &cursor,
			(struct pd_text){ old_folder_layout, sizeof(old_folder_layout) });
		header->files = take_old_entries(
			header, &cursor,
			(struct pd_text){ old_file_layout, sizeof(old_file_layout) });
	}
	return !cursor.overrun && header->line_range;
}

void pd_line_header_release(struct pd_line_header *header)
{
	pd_buf_release(&header->bytes);
	pd_slim_release(&header->folders.starts);
	pd_slim_release(&header->files.starts);
	*header = (struct pd_line_header){ 0 };
}

/* Borrowed until the next is asked for. Many entries could share one long string. */
static struct pd_text name_of(const struct pd_line_header *header, const struct entry *entry)
{
	struct pd_text name =
		entry->name.string.place
			? pd_dwarf_read_string(header->dwarf, entry->name.string, PATH_MAX)
			: entry->name.bytes;

	return name.bytes ? name : PD_TEXT("");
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
	if (file >= header->files.starts.count)
		return false;
	struct entry entry = entry_numbered(header, &header->files, file);
	struct pd_text name = name_of(header, &entry);

	if (!name.length || entry.folder >= header->folders.starts.count)
		return false;
	if (name.bytes[0] != '/') {
		struct entry of_folder = entry_numbered(header, &header->folders, entry.folder);
		struct pd_text folder = name_of(header, &of_folder);

		/* The unit's own folder may be relative too, and others may repeat it. */
		if (!pd_text_starts(folder, PD_TEXT("/")) && !is_within(folder, unit_folder))
			put_folder(out, unit_folder);
		put_folder(out, folder);
	}
	pd_put_text(out, name_of(header, &entry));
	return true;
}

struct pd_text pd_checksum_of_line_file(const struct pd_line_header *header, uint64_t file)
{
	static const char unknown[MD5_SIZE]; /* as assemblers fill in */
	const char *sum = entry_numbered(header, &header->files, file).md5;

	return sum && memcmp(sum, unknown, MD5_SIZE) != 0 ? (struct pd_text){ sum, MD5_SIZE }
							  : PD_TEXT("");
}
