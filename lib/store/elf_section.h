/*
 * elf_section: reads a section's contents, however it was compressed: with zlib or zstd under
 * SHF_COMPRESSED, or under the older name .zdebug. A section that does not unpack is empty.
 */
#pragma once

#include "base/build_id.h"
#include "base/cursor.h"

#include <gelf.h>

/* A zeroed struct is empty. Unless they had to be unpacked, the bytes are borrowed from the Elf. */
struct pd_section {
	struct pd_text bytes;
	char *unpacked;
};

/* As it lies in the file. */
struct pd_stored_section {
	struct pd_text bytes;
	bool is_packed;
	uint32_t method;
	uint64_t unpacked_size;
};

/* `section` may be NULL. */
struct pd_stored_section pd_section_as_stored(Elf *elf, Elf_Scn *section);
/* It does not call libelf, so any thread may do it. */
struct pd_section pd_section_unpack(struct pd_stored_section stored);
/* Does both. */
struct pd_section pd_section_read(Elf *elf, Elf_Scn *section);
void pd_section_release(struct pd_section *section);

/* The next section after `section`, which may be NULL, that is called .NAME or .zNAME. */
Elf_Scn *pd_section_next_named(Elf *elf, Elf_Scn *section, const char *name);
/* Reads the first of them. */
struct pd_section pd_section_read_named(Elf *elf, const char *name);

/* In the file's byte order. */
struct pd_cursor pd_elf_cursor(Elf *elf, struct pd_text bytes);

/* DWARF 5's .debug_sup. A supplementary file has one too, with the same id. */
struct pd_debug_sup {
	bool is_supplement;
	struct pd_text path; /* a NUL follows it */
	struct pd_build_id id;
};

struct pd_debug_sup pd_debug_sup_parse(struct pd_text section);
