/*
 * slim_elf: a copy of an ELF file with only what symbol look-up and unwinding need.
 *
 * Every section keeps its number and address, and a loaded one its offset too, as perf reads unwind
 * tables by offset. A section that is dropped becomes SHT_NOBITS and leaves zeros.
 */
#pragma once

#include "base/buf.h"
#include "debuginfo/files/elf_file.h"

/*
 * Fills an empty `copy`. False if the file has no sections, or has a layout that cannot be
 * rewritten.
 */
bool pd_slim_copy(const struct pd_elf_file *file, struct pd_buf *copy);
