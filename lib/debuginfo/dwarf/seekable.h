/*
 * seekable: reads any part of a large zlib section without holding all of it.
 *
 * The first pass through the section saves a point at the start of each block, and a later read
 * resumes from there. A block that is read often is kept in pages, which are quick to decompress
 * one by one. The caller owns it, and it borrows the ELF file.
 */
#pragma once

#include "debuginfo/files/elf_file.h"

enum {
	PD_SEEKABLE_PAGE = 8 << 10,
};

struct pd_seekable *pd_seekable_new(const struct pd_elf_file *binary, struct pd_text packed,
				    uint64_t unpacked_size);
void pd_seekable_free(struct pd_seekable *section);
PD_DEFINE_AUTO(pd_seekable)

/* Call it before the first pass. Going back then means starting over. */
void pd_seekable_save_no_points(struct pd_seekable *section);
/* The first pass, for a section of small parts: keeps all of it in pages. */
void pd_seekable_keep_all(struct pd_seekable *section);

/* Appends a part, which must lie within `unpacked_size`. It stops short if the data is damaged. */
void pd_seekable_copy(struct pd_seekable *section, uint64_t offset, uint64_t size,
		      struct pd_buf *out);
/* Ends the first pass, and checks the size and the checksum. Trust no part before this. */
bool pd_seekable_is_sound(struct pd_seekable *section);
