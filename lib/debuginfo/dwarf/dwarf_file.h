/*
 * dwarf_file: the sections of one ELF file that hold source lines and inlined calls.
 *
 * A section is decompressed when it is first needed. Units and line tables are copied out one at a
 * time, so their sections, which are the largest, need not be held whole.
 */
#pragma once

#include "base/task.h"
#include "debuginfo/dwarf/abbreviations.h"
#include "debuginfo/dwarf/seekable.h"
#include "store/elf_section.h"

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
	/* Many DIEs could share a long list or name, so that work is bounded by the bytes opened.
	 */
	uint64_t unit_bytes_opened, ranges_read, bytes_reread;
	bool has_unread_dies; /* because of damage, or a limit */

	struct pd_lazy_section {
		struct pd_stored_section stored;
		struct pd_seekable *seekable; /* if set, it is never held whole */
		struct pd_section whole;
		bool is_read;
		struct pd_task reading;
	} sections[PD_DWARF_SECTIONS];
};

/* It borrows the ELF file. `suffix` follows each section's name: ".dwo", or "". */
struct pd_dwarf_file *pd_dwarf_file_new(const struct pd_elf_file *binary, const char *suffix);
void pd_dwarf_file_free(struct pd_dwarf_file *file);
PD_DEFINE_AUTO(pd_dwarf_file)

/* Has another thread decompress a section that will be needed. */
void pd_dwarf_expect(struct pd_dwarf_file *file, enum pd_dwarf_section which, struct pd_crew *crew);
/* Any section but PD_DEBUG_INFO and PD_DEBUG_LINE. It is empty if it is missing or damaged. */
struct pd_text pd_dwarf_whole(struct pd_dwarf_file *file, enum pd_dwarf_section which);
/*
 * Call these before and after listing the units, if they will not be needed again.
 * The second call frees the compressed sections that units use, so no text or cursor from
 * pd_dwarf_whole may be in use then. Opening a unit after that costs another pass over the file.
 */
void pd_dwarf_read_units_once(struct pd_dwarf_file *file);
void pd_dwarf_let_units_go(struct pd_dwarf_file *file);

static inline struct pd_cursor pd_dwarf_cursor(struct pd_dwarf_file *file,
					       enum pd_dwarf_section which, uint64_t offset)
{
	return pd_cursor_at(pd_cursor_over(pd_dwarf_whole(file, which), file->swap), offset);
}

/* Where a string starts, in the section that the form names. Empty for any other form. */
struct pd_cursor pd_dwarf_string_start(struct pd_dwarf_file *file, uint64_t form, uint64_t offset);
/* The string that starts there, with a NUL after it. Empty if it is too long for a path. */
struct pd_text pd_dwarf_path_at(struct pd_cursor start);

/*
 * Fills `room` with up to `most` bytes of the unit or line table at that offset, from its length
 * on. Returns the size of all of it, or 0 if there is none.
 */
uint64_t pd_dwarf_copy_unit(struct pd_dwarf_file *file, enum pd_dwarf_section which,
			    uint64_t offset, uint64_t most, struct pd_buf *room);
/* Appends the rest of that unit to `room`. */
void pd_dwarf_copy_rest(struct pd_dwarf_file *file, enum pd_dwarf_section which, uint64_t offset,
			uint64_t size, struct pd_buf *room);
/*
 * Whether such copies can be trusted. It decompresses what has not been read yet, so to copy units
 * in order, ask afterwards.
 */
bool pd_dwarf_is_sound(struct pd_dwarf_file *file, enum pd_dwarf_section which);
