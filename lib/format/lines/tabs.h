/*
 * tabs: where the fields of a line start, and where it ends.
 */
#pragma once

#include "base/text.h"

enum {
	PD_MOST_STARTS = 32
};

struct pd_field_starts {
	size_t count; /* at most PD_MOST_STARTS, whose last field then holds all the rest */
	/* The offset of each field, and then the line's length plus one. The others are spoiled. */
	uint32_t starts[PD_MOST_STARTS + 80];
};

/*
 * Splits the first line of a text that has slack. Returns the line's length, without its newline.
 */
size_t pd_find_fields(struct pd_text text, struct pd_field_starts *found);
/* The same, using only the architecture's baseline instructions. */
size_t pd_find_fields_portably(struct pd_text text, struct pd_field_starts *found);
