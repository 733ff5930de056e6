/*
 * value: what one field holds for one sample. It borrows from the record, or from the field.
 */
#pragma once

#include "model/stack.h"

/* The type of a field, as shown to users. */
enum pd_type {
	PD_TYPE_UNDECLARED, /* a number where it reads as one, else text */
	PD_TYPE_TEXT,
	PD_TYPE_NUMBER,
	PD_TYPE_ADDRESS,
	PD_TYPE_TIME,
	PD_TYPE_LIST,
};

/* How a value is represented. */
enum pd_holding {
	PD_HOLDS_NOTHING,
	PD_HOLDS_NAME,
	PD_HOLDS_UNSIGNED, /* also an address, or a time in nanoseconds */
	PD_HOLDS_SIGNED,
	PD_HOLDS_SPELLING, /* escaped, as in a line */
	PD_HOLDS_FRAMES,
};

/* Small enough to be passed in registers. */
struct pd_value {
	uint8_t holding, type;
	uint8_t list;    /* of the frames: an enum pd_stack_list */
	uint32_t length; /* of the spelling or the frames */
	union {
		uint64_t number; /* or a name */
		const char *spelling;
		const struct pd_frame *frames;
	};
};

static inline struct pd_value pd_value_spelled(struct pd_text text, enum pd_type type)
{
	return (struct pd_value){ PD_HOLDS_SPELLING, type, .length = text.length,
				  .spelling = text.bytes };
}

static inline struct pd_text pd_value_spelling(struct pd_value value)
{
	return (struct pd_text){ value.spelling, value.length };
}

static inline struct pd_frames pd_value_frames(struct pd_value value)
{
	return (struct pd_frames){ value.frames, value.length };
}

/* Wide enough for every integer of 64 bits, signed or not, and for fractions too. */
typedef long double pd_number;

/* An integer in decimal or after 0x, or a fraction as awk prints one (-1.5, 6e+09). */
bool pd_parse_number(struct pd_text text, pd_number *number);
/* False if it is missing, or is text. */
bool pd_value_number(struct pd_value value, pd_number *number);
const char *pd_type_name(enum pd_type type);
/* As a field of a line. */
void pd_put_value(struct pd_buf *out, const struct pd_names *names, struct pd_value value);
