/*
 * tabs: where the fields of a line start.
 */
#pragma once

#include "base/text.h"

enum {
	PD_MOST_STARTS = 16,
	PD_ROOM_FOR_STARTS = PD_MOST_STARTS + 64,
};

/*
 * Stores the offset after each tab from `starts[1]` on, and returns the number of fields. It may
 * stop once that is PD_MOST_STARTS. The line must have slack.
 */
size_t pd_find_fields(struct pd_text line, uint32_t starts[PD_ROOM_FOR_STARTS]);
/* The same, with no instruction that only some processors have. */
size_t pd_find_fields_portably(struct pd_text line, uint32_t starts[PD_ROOM_FOR_STARTS]);
