/*
 * forms: how many bytes the value of a DWARF attribute takes.
 */
#pragma once

#include "base/cursor.h"

#include <dwarf.h>

#define PD_SIZE_VARIES UINT8_MAX

/* They are the same throughout a unit. */
struct pd_form_sizes {
	uint8_t address, offset;
	uint8_t reference; /* to another unit */
};

/* PD_SIZE_VARIES also for a form that is not known. */
static inline unsigned pd_form_size(struct pd_form_sizes sizes, uint64_t form)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
		return 2;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_strx1 ... DW_FORM_strx4:
		return form - DW_FORM_strx1 + 1;
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
		return form - DW_FORM_addrx1 + 1;
	case DW_FORM_addr:
		return sizes.address;
	case DW_FORM_ref_addr:
		return sizes.reference;
	case DW_FORM_sec_offset:
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_GNU_ref_alt:
		return sizes.offset;
	default:
		return PD_SIZE_VARIES;
	}
}

/* Takes the length that starts a unit or a line table. It also says how wide their offsets are. */
static inline uint64_t pd_take_unit_length(struct pd_cursor *cursor, uint8_t *offset_size)
{
	uint32_t length = pd_take_u32(cursor);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? pd_take_u64(cursor) : length;
}

/* Linkers move the code that they discard to a very low or a very high address. */
static inline bool pd_is_discarded_address(uint64_t address, unsigned size)
{
	return address < 2 || address >= (size == 4 ? UINT32_MAX : UINT64_MAX) - 1;
}
