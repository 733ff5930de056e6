#include "debuginfo/dwarf/dwarf_file.h"

#include <limits.h>

enum {
	LEAST_SEEKABLE = 16 << 20,
	SHORT_LENGTH_SIZE = 4, /* of the field that starts a unit */
	LONG_LENGTH_SIZE = 12,
};

static const char names[PD_DWARF_SECTIONS][12] = {
	[PD_DEBUG_INFO] = "info",
	[PD_DEBUG_LINE] = "line",
	[PD_DEBUG_ABBREV] = "abbrev",
	[PD_DEBUG_ADDR] = "addr",
	[PD_DEBUG_LINE_STR] = "line_str",
	[PD_DEBUG_RANGES] = "ranges",
	[PD_DEBUG_RNGLISTS] = "rnglists",
	[PD_DEBUG_STR] = "str",
	[PD_DEBUG_STR_OFFSETS] = "str_offsets",
};

static void open_section(struct pd_dwarf_file *file, enum pd_dwarf_section which,
			 struct pd_stored_section stored)
{
	struct pd_lazy_section *section = &file->sections[which];

	*section = (struct pd_lazy_section){ .stored = stored };
	if (which <= PD_DEBUG_LINE && stored.method == ELFCOMPRESS_ZLIB &&
	    stored.unpacked_size >= LEAST_SEEKABLE)
		section->seekable =
			pd_seekable_new(file->binary, stored.bytes, stored.unpacked_size);
}

static void close_section(struct pd_lazy_section *section)
{
	pd_task_await(&section->reading);
	pd_section_release(&section->whole);
	pd_seekable_cleanup(&section->seekable);
}

struct pd_dwarf_file *pd_dwarf_file_new(const struct pd_elf_file *binary, const char *suffix)
{
	struct pd_dwarf_file *file = PD_NEW(pd_dwarf_file);
	Elf *elf = binary->elf;

	file->binary = binary;
	file->swap = pd_elf_file_is_swapped(binary);
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++) {
		PD_AUTO_FREE char *name = pd_format("debug_%s%s", names[i], suffix);

		open_section(file, i,
			     pd_section_as_stored(elf, pd_section_next_named(elf, NULL, name)));
	}
	return file;
}

void pd_dwarf_file_free(struct pd_dwarf_file *file)
{
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++)
		close_section(&file->sections[i]);
	pd_abbreviations_release(&file->abbreviations);
	free(file);
}

void pd_dwarf_read_units_once(struct pd_dwarf_file *file)
{
	if (file->sections[PD_DEBUG_INFO].seekable)
		pd_seekable_read_once(file->sections[PD_DEBUG_INFO].seekable);
}

void pd_dwarf_let_units_go(struct pd_dwarf_file *file)
{
	if (!file->sections[PD_DEBUG_INFO].stored.is_packed)
		return;
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++) {
		if (i == PD_DEBUG_LINE || i == PD_DEBUG_LINE_STR)
			continue;
		close_section(&file->sections[i]);
		open_section(file, i, file->sections[i].stored);
	}
}

static void read_section(void *context)
{
	struct pd_lazy_section *section = context;

	if (section->seekable)
		pd_seekable_is_sound(section->seekable);
	else
		section->whole = pd_section_unpack(section->stored);
}

void pd_dwarf_expect(struct pd_dwarf_file *file, enum pd_dwarf_section which, struct pd_crew *crew)
{
	struct pd_lazy_section *section = &file->sections[which];

	/* The pass that lists the units is the first through their section. */
	if (section->is_read || !section->stored.is_packed ||
	    (section->seekable && which == PD_DEBUG_INFO))
		return;
	section->is_read = true;
	pd_task_start(&section->reading, crew, PD_NEEDED_LATE, read_section, section);
}

static struct pd_lazy_section *ready(struct pd_dwarf_file *file, enum pd_dwarf_section which)
{
	struct pd_lazy_section *section = &file->sections[which];

	pd_task_await(&section->reading);
	if (!section->is_read && !section->seekable) {
		section->is_read = true;
		read_section(section);
		if (section->stored.is_packed)
			pd_elf_file_page_out(file->binary);
	}
	return section;
}

struct pd_text pd_dwarf_whole(struct pd_dwarf_file *file, enum pd_dwarf_section which)
{
	return ready(file, which)->whole.bytes;
}

struct pd_cursor pd_dwarf_string_start(struct pd_dwarf_file *file, uint64_t form, uint64_t offset)
{
	if (form == DW_FORM_strp)
		return pd_dwarf_cursor(file, PD_DEBUG_STR, offset);
	if (form == DW_FORM_line_strp)
		return pd_dwarf_cursor(file, PD_DEBUG_LINE_STR, offset);
	if (file->supplement && (form == DW_FORM_strp_sup || form == DW_FORM_GNU_strp_alt))
		return pd_dwarf_cursor(file->supplement, PD_DEBUG_STR, offset);
	return (struct pd_cursor){ 0 };
}

struct pd_text pd_dwarf_path_at(struct pd_cursor start)
{
	/* Many entries could share one long string. */
	start.left = PD_MIN(start.left, (size_t)PATH_MAX);
	struct pd_text path = pd_take_string(&start);

	return start.overrun ? PD_TEXT("") : path;
}

static uint64_t size_of(const struct pd_lazy_section *section)
{
	return section->seekable ? section->stored.unpacked_size : section->whole.bytes.length;
}

void pd_dwarf_copy_rest(struct pd_dwarf_file *file, enum pd_dwarf_section which, uint64_t offset,
			uint64_t size, struct pd_buf *room)
{
	const struct pd_lazy_section *section = ready(file, which);

	if (offset >= size_of(section))
		return;
	size = PD_MIN(size, size_of(section) - offset);
	if (size <= room->length)
		return;
	offset += room->length;
	size -= room->length;
	if (section->seekable)
		pd_seekable_copy(section->seekable, offset, size, room);
	else
		pd_elf_file_copy_part(file->binary,
				      (struct pd_text){ section->whole.bytes.bytes + offset, size },
				      room);
}

uint64_t pd_dwarf_copy_unit(struct pd_dwarf_file *file, enum pd_dwarf_section which,
			    uint64_t offset, uint64_t most, struct pd_buf *room)
{
	uint8_t offset_size;

	room->length = 0;
	pd_dwarf_copy_rest(file, which, offset, SHORT_LENGTH_SIZE, room);

	struct pd_cursor cursor = pd_cursor_over(pd_buf_text(room), file->swap);

	/* Never past the unit's end: to step back in a compressed section is slow. */
	if (pd_take_u32(&cursor) == UINT32_MAX)
		pd_dwarf_copy_rest(file, which, offset, LONG_LENGTH_SIZE, room);
	cursor = pd_cursor_over(pd_buf_text(room), file->swap);

	uint64_t size = pd_take_unit_length(&cursor, &offset_size) + room->length;

	if (cursor.overrun || size <= room->length)
		return 0;
	size = PD_MIN(size, size_of(&file->sections[which]) - offset);
	pd_dwarf_copy_rest(file, which, offset, PD_MIN(size, most), room);
	return size;
}

bool pd_dwarf_is_sound(struct pd_dwarf_file *file, enum pd_dwarf_section which)
{
	struct pd_seekable *seekable = ready(file, which)->seekable;

	return !seekable || pd_seekable_is_sound(seekable);
}
