/*
 * dwarf_file: the sections of one ELF file that hold source lines and inlined calls.
 *
 * Units and line tables are copied out one at a time, and the other sections are viewed a little at
 * a time, so no section need be held whole.
 */
#pragma once

#include "debuginfo/dwarf/abbreviations.h"
#include "debuginfo/dwarf/lazy_section.h"

enum pd_dwarf_section {
	PD_DEBUG_INFO,
	PD_DEBUG_LINE,
	PD_DEBUG_ABBREV,
	PD_DEBUG_ADDR,
	PD_DEBUG_LINE_STR,
	PD_DEBUG_RANGES,
	PD_DEBUG_RNGLISTS,
	PD_DEBUG_STR,
	PD_DEBUG_STR_OFFSETS,
	PD_DWARF_SECTIONS
};

struct pd_dwarf_file {
	const struct pd_elf_file *binary;
	bool swap;
	struct pd_dwarf_file *supplement; /* borrowed, or NULL; the caller sets it */
	struct pd_abbreviations abbreviations;
	/* Many DIEs could share a long list or name, so the bytes opened bound that work. */
	uint64_t unit_bytes_opened, ranges_read, bytes_reread;
	bool has_unread_dies; /* because of damage, or a limit */

	struct pd_lazy_section sections[PD_DWARF_SECTIONS];
};

/* It decides how large a section may be and still be held whole. */
enum pd_dwarf_purpose {
	PD_DWARF_ON_DEMAND,
	PD_DWARF_AHEAD, /* other threads will decompress it before it is needed */
	PD_DWARF_SPLIT, /* its sections' names end in .dwo */
};

/* It borrows the ELF file. */
struct pd_dwarf_file *pd_dwarf_file_new(const struct pd_elf_file *binary,
					enum pd_dwarf_purpose purpose);
void pd_dwarf_file_free(struct pd_dwarf_file *file);
PD_DEFINE_AUTO(pd_dwarf_file)

/* Has another thread decompress a section that will be needed. */
void pd_dwarf_expect(struct pd_dwarf_file *file, enum pd_dwarf_section which, struct pd_crew *crew);
/*
 * Call these before and after listing the units, if they will not be needed again. The second call
 * frees the compressed sections that units use. Opening a unit after that costs another pass over
 * the file.
 */
void pd_dwarf_read_units_once(struct pd_dwarf_file *file);
void pd_dwarf_let_units_go(struct pd_dwarf_file *file);

/* 0 if it is missing or damaged. It decompresses what has not been read yet. */
static inline uint64_t pd_dwarf_size(struct pd_dwarf_file *file, enum pd_dwarf_section which)
{
	return pd_lazy_section_size(&file->sections[which]);
}

/* Whether its units are decompressed one at a time. */
static inline bool pd_dwarf_has_slow_units(const struct pd_dwarf_file *file)
{
	const struct pd_lazy_section *units = &file->sections[PD_DEBUG_INFO];

	return units->stored.is_packed && !units->is_held_whole;
}

/* It has at least `least` bytes, or all that are left, until that section is next read. */
static inline struct pd_cursor pd_dwarf_cursor(struct pd_dwarf_file *file,
					       enum pd_dwarf_section which, uint64_t offset,
					       size_t least)
{
	return pd_cursor_over(pd_lazy_section_view(&file->sections[which], offset, least),
			      file->swap);
}

/* An entry of a table of numbers of `size` bytes. False if there is none. */
bool pd_dwarf_number(struct pd_dwarf_file *file, enum pd_dwarf_section which, uint64_t table,
		     uint64_t index, unsigned size, uint64_t *number);

/* A string that has not been read yet. */
struct pd_dwarf_string {
	enum pd_string_place {
		PD_NO_STRING,
		PD_IN_STR,
		PD_IN_LINE_STR,
		PD_IN_SUPPLEMENT,
		PD_IN_UNIT,
		PD_IN_KEYSET, /* a copy, whose number takes the place of the offset */
	} place;
	uint64_t offset;
};

/* PD_NO_STRING unless the form names a section. */
struct pd_dwarf_string pd_dwarf_string_of(uint64_t form, uint64_t offset);
/*
 * A NUL follows it, and it is borrowed until the next string is read. Its bytes are NULL if it is
 * in no section, or does not end within `limit` bytes. Its length is then how many were searched.
 */
struct pd_text pd_dwarf_read_string(struct pd_dwarf_file *file, struct pd_dwarf_string string,
				    size_t limit);

/*
 * Fills `room` with up to `most` bytes of the unit or line table at that offset, from its length
 * on. Returns the size of all of it, or 0 if there is none. Trust it only if pd_dwarf_size is not
 * 0. To copy units in order, ask that afterwards.
 */
uint64_t pd_dwarf_copy_unit(struct pd_dwarf_file *file, enum pd_dwarf_section which,
			    uint64_t offset, uint64_t most, struct pd_buf *room);
/* Appends the rest of that unit to `room`. */
void pd_dwarf_copy_rest(struct pd_dwarf_file *file, enum pd_dwarf_section which, uint64_t offset,
			uint64_t size, struct pd_buf *room);
