/*
 * eh_frame: gives libdw an unwind table that it would not find by itself. The caller owns it.
 */
#pragma once

#include "base/buf.h"

#include <elfutils/libdw.h>

struct pd_section_copy {
	struct pd_text bytes;
	uint64_t address;
};

/* A zeroed struct can be released. */
struct pd_eh_frame {
	Dwarf_CFI *table; /* NULL if libdw rejected it */
	Elf *elf;
	struct pd_buf image;
};

/* Copies an .eh_frame and its .eh_frame_hdr, which may be empty, of a little-endian program. */
void pd_eh_frame_open(struct pd_eh_frame *eh_frame, unsigned machine, struct pd_section_copy frames,
		      struct pd_section_copy index);
void pd_eh_frame_release(struct pd_eh_frame *eh_frame);
