/*
 * inflater: decompresses a zlib stream in an ELF file, and can go back to a point that it has
 * saved. The caller owns it, and it borrows the file.
 */
#pragma once

#include "debuginfo/files/elf_file.h"

struct pd_inflater *pd_inflater_new(const struct pd_elf_file *binary, struct pd_text packed);
void pd_inflater_free(struct pd_inflater *inflater);
PD_DEFINE_AUTO(pd_inflater)

/* Fills `out`, unless the stream ends or is damaged. Returns how much it wrote. */
size_t pd_inflate(struct pd_inflater *inflater, char *out, uint32_t size);
/* Whether the stream ends here, with the right checksum. */
bool pd_inflater_ends_well(struct pd_inflater *inflater);

/* Sets `point` to what it takes to go on from here. Much of that is zeros, so compress it. */
void pd_inflater_save(struct pd_inflater *inflater, struct pd_buf *point);
void pd_inflater_resume(struct pd_inflater *inflater, struct pd_text point);
