#include "debuginfo/dwarf/dwarf_file.h"

enum {
	LARGEST_WHOLE = 2 << 20,
	LARGEST_WHOLE_INFO = 256 << 10, /* each part of it is read only once */
	LARGEST_WHOLE_AHEAD = 16 << 20,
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

static struct pd_section_use use_of(enum pd_dwarf_section which, enum pd_dwarf_purpose purpose)
{
	struct pd_section_use use = { which == PD_DEBUG_INFO ? LARGEST_WHOLE_INFO : LARGEST_WHOLE,
				      which == PD_DEBUG_STR || which == PD_DEBUG_LINE_STR };

	if (purpose == PD_DWARF_AHEAD)
		use.largest_whole = LARGEST_WHOLE_AHEAD;
	else if (purpose == PD_DWARF_SPLIT) /* the name of each function is read, not just a few */
		use.largest_whole = UINT64_MAX;
	return use;
}

struct pd_dwarf_file *pd_dwarf_file_new(const struct pd_elf_file *binary,
					enum pd_dwarf_purpose purpose)
{
	struct pd_dwarf_file *file = PD_NEW(pd_dwarf_file);
	Elf *elf = binary->elf;

	file->binary = binary;
	file->swap = pd_elf_file_is_swapped(binary);
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++) {
		PD_AUTO_FREE char *name =
			pd_format("debug_%s%s", names[i], purpose == PD_DWARF_SPLIT ? ".dwo" : "");

		pd_lazy_section_init(
			&file->sections[i], binary,
			pd_section_as_stored(elf, pd_section_next_named(elf, NULL, name)),
			use_of(i, purpose));
	}
	return file;
}

void pd_dwarf_file_free(struct pd_dwarf_file *file)
{
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++)
		pd_lazy_section_release(&file->sections[i]);
	pd_abbreviations_release(&file->abbreviations);
	free(file);
}

void pd_dwarf_read_units_once(struct pd_dwarf_file *file)
{
	pd_lazy_section_read_once(&file->sections[PD_DEBUG_INFO]);
}

void pd_dwarf_let_units_go(struct pd_dwarf_file *file)
{
	if (!file->sections[PD_DEBUG_INFO].stored.is_packed)
		return;
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++)
		if (i != PD_DEBUG_LINE && i != PD_DEBUG_LINE_STR)
			pd_lazy_section_release(&file->sections[i]);
}

void pd_dwarf_expect(struct pd_dwarf_file *file, enum pd_dwarf_section which, struct pd_crew *crew)
{
	/* The pass that lists the units is the first through their section. */
	if (which != PD_DEBUG_INFO || file->sections[which].is_held_whole)
		pd_lazy_section_expect(&file->sections[which], crew);
}

bool pd_dwarf_number(struct pd_dwarf_file *file, enum pd_dwarf_section which, uint64_t table,
		     uint64_t index, unsigned size, uint64_t *number)
{
	uint64_t offset;

	if (__builtin_mul_overflow(index, size, &offset) ||
	    __builtin_add_overflow(table, offset, &offset))
		offset = UINT64_MAX;
	struct pd_cursor entry = pd_dwarf_cursor(file, which, offset, size);

	*number = pd_take_sized(&entry, size);
	return !entry.overrun;
}

struct pd_dwarf_string pd_dwarf_string_of(uint64_t form, uint64_t offset)
{
	switch (form) {
	case DW_FORM_strp:
		return (struct pd_dwarf_string){ PD_IN_STR, offset };
	case DW_FORM_line_strp:
		return (struct pd_dwarf_string){ PD_IN_LINE_STR, offset };
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return (struct pd_dwarf_string){ PD_IN_SUPPLEMENT, offset };
	default:
		return (struct pd_dwarf_string){ PD_NO_STRING, 0 };
	}
}

struct pd_text pd_dwarf_read_string(struct pd_dwarf_file *file, struct pd_dwarf_string string,
				    size_t limit)
{
	if (string.place == PD_IN_SUPPLEMENT)
		file = file->supplement;
	if (!file || string.place == PD_NO_STRING || string.place >= PD_IN_UNIT)
		return (struct pd_text){ 0 };
	struct pd_lazy_section *section =
		&file->sections[string.place == PD_IN_LINE_STR ? PD_DEBUG_LINE_STR : PD_DEBUG_STR];

	for (size_t least = 1;;) {
		struct pd_text rest = pd_lazy_section_view(section, string.offset, least);
		size_t seen = PD_MIN(rest.length, limit), length = strnlen(rest.bytes, seen);

		if (length < seen)
			return (struct pd_text){ rest.bytes, length };
		if (seen < least || seen == limit)
			return (struct pd_text){ NULL, seen };
		least = PD_MIN(2 * seen, limit);
	}
}

void pd_dwarf_copy_rest(struct pd_dwarf_file *file, enum pd_dwarf_section which, uint64_t offset,
			uint64_t size, struct pd_buf *room)
{
	if (size > room->length)
		pd_lazy_section_copy(&file->sections[which], offset + room->length,
				     size - room->length, room);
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
	size = PD_MIN(size, pd_lazy_section_claimed_size(&file->sections[which]) - offset);
	pd_dwarf_copy_rest(file, which, offset, PD_MIN(size, most), room);
	return size;
}
