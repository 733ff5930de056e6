/*
 * debug_frame: gives libdw a file's .debug_frame, and nothing else of it. The caller owns it.
 *
 * Given the file itself, libdw would decompress every section, skip those that use zstd, and open
 * linked files without checking them.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "store/elf_section.h"

#include <elfutils/libdw.h>

/* A zeroed struct can be released. It borrows the ELF file. */
struct pd_debug_frame {
	Dwarf *dwarf; /* NULL if libdw rejected it */
	Elf *shown;
	struct pd_section section;
};

/* The file must have sections: libelf gives the clone of one with none no room for any. */
void pd_debug_frame_open(struct pd_debug_frame *frame, const struct pd_elf_file *binary);
void pd_debug_frame_release(struct pd_debug_frame *frame);
