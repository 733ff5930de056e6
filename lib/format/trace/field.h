/*
 * field: where one field of a tracepoint lies in a payload.
 */
#pragma once

#include "base/cursor.h"

struct pd_trace_field {
	struct pd_text name;
	uint32_t offset, size;
	uint32_t item_size; /* 1, 2, 4 or 8 */
	bool is_signed, is_array, is_dynamic, is_relative;
};

/* Points `value`, which has the payload's byte order, at its bytes. False if they lie outside. */
static inline bool pd_trace_field_locate(const struct pd_trace_field *field, struct pd_text payload,
					 struct pd_cursor *value)
{
	uint64_t offset = field->offset, size = field->size;

	if (offset + size > payload.length)
		return false;
	if (field->is_dynamic && size == sizeof(uint32_t)) {
		uint32_t place = PD_LOAD(uint32_t, payload.bytes + offset);

		if (value->swap)
			place = __builtin_bswap32(place);
		offset = (field->is_relative ? offset + size : 0) + (place & 0xffff);
		size = place >> 16;
	} else if (!size) { /* an open array runs to the end */
		size = payload.length - offset;
	}
	if (offset + size > payload.length)
		return false;
	value->at = payload.bytes + offset;
	value->left = size;
	return true;
}

/* Truncates a number to an integer of `size` bytes. */
static inline uint64_t pd_narrowed(uint64_t value, unsigned size, bool is_signed)
{
	unsigned unused_bits = (64 - 8 * size) % 64;

	return is_signed ? (uint64_t)((int64_t)(value << unused_bits) >> unused_bits)
			 : value << unused_bits >> unused_bits;
}

/* The size of a type such as "__data_loc unsigned int[]", or 0 if it is not known. */
uint32_t pd_size_of_c_type(const char *type, uint32_t long_size);
