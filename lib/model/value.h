/*
 * value: what one field holds for one sample. It borrows from the record, or from the field.
 */
#pragma once

#include "model/stack.h"

/* What a field holds, as users are told. */
enum pd_type {
	PD_TYPE_UNDECLARED, /* a number where it reads as one, else text */
	PD_TYPE_TEXT,
	PD_TYPE_NUMBER,
	PD_TYPE_ADDRESS,
	PD_TYPE_TIME,
	PD_TYPE_LIST,
	PD_TYPES,
};

/* How a value holds it. */
enum pd_holding {
	PD_MISSING,
	PD_HOLDS_NAME,
	PD_HOLDS_UNSIGNED, /* also an address, or a time in nanoseconds */
	PD_HOLDS_SIGNED,
	PD_HOLDS_SPELLING, /* escaped, as in a line */
	PD_HOLDS_FRAMES,
};

struct pd_value {
	uint8_t holding, type;
	uint8_t list; /* of the frames: an enum pd_stack_list */
	union {
		pd_name name;
		uint64_t number;
		struct pd_text spelling;
		struct pd_frames frames;
	};
};

/* As a field of a line. */
void pd_put_value(struct pd_buf *out, const struct pd_names *names, struct pd_value value);
