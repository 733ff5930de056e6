/*
 * value_memo: remembers the rows for short values of one name=value field, so that they need not be
 * interned. Its size is bounded, so it may forget. A zeroed struct is empty.
 */
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "model/extras.h"
#include "model/value.h"
#include "profile/row_memo.h"

enum {
	PD_VALUE_MEMO_BITS = 9
};

struct pd_value_memo {
	struct pd_value_row {
		uint64_t ends[2]; /* of the value, which with its length tell all of it */
		uint32_t length, name_length;
		pd_name event;
		uint32_t row;
		enum pd_type type;
	} slots[1 << PD_VALUE_MEMO_BITS];
};

static inline bool pd_value_memo_takes(struct pd_extra field)
{
	return field.value.length - 1 < 2 * sizeof(uint64_t);
}

/* The text has 1 to 16 bytes. */
static inline void pd_load_ends(struct pd_text text, uint64_t *ends)
{
	const char *end = text.bytes + text.length;

	if (text.length >= sizeof(uint64_t)) {
		ends[0] = PD_LOAD(uint64_t, text.bytes);
		ends[1] = PD_LOAD(uint64_t, end - sizeof(uint64_t));
	} else if (text.length >= sizeof(uint32_t)) {
		ends[0] = PD_LOAD(uint32_t, text.bytes);
		ends[1] = PD_LOAD(uint32_t, end - sizeof(uint32_t));
	} else {
		ends[0] = (uint8_t)text.bytes[0] << 8 | (uint8_t)text.bytes[text.length / 2];
		ends[1] = (uint8_t)end[-1];
	}
}

/* If its row is PD_NO_ROW, the caller sets that and the type. */
static inline struct pd_value_row *pd_value_memo_slot(struct pd_value_memo *memo, pd_name event,
						      struct pd_extra field)
{
	uint64_t ends[2];

	pd_load_ends(field.value, ends);
	struct pd_value_row *slot = &memo->slots[(ends[0] + 3 * ends[1] + event) * PD_SCATTER >>
						 (64 - PD_VALUE_MEMO_BITS)];

	if (PD_UNLIKELY(slot->ends[0] != ends[0] || slot->ends[1] != ends[1] ||
			slot->length != field.value.length ||
			slot->name_length != field.name.length || slot->event != event))
		*slot = (struct pd_value_row){ { ends[0], ends[1] },
					       field.value.length,
					       field.name.length,
					       event,
					       .row = PD_NO_ROW };
	return slot;
}
