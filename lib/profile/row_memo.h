/*
 * row_memo: remembers which row a place belongs in, so that few samples have their keys worked out.
 *
 * Its size is bounded, so it may forget. A zeroed struct is empty.
 */
#pragma once

#include "base/names.h"

#define PD_NO_ROW PD_NO_KEY

/* With most keys, a row follows from these. `context` stands for the keys of the whole sample. */
struct pd_row_place {
	pd_name event, context, symbol, path;
};

struct pd_row_memo {
	struct pd_row_slot {
		struct pd_row_place place; /* no event: the slot is free */
		uint32_t row;
	} slots[1 << 15];
	/* Those whose slot was taken, in a hash table. */
	struct pd_row_slot displaced[1 << 15];
	size_t displaced_count;
};

uint32_t pd_row_memo_find_displaced(const struct pd_row_memo *memo, struct pd_row_place place);
/* Returns the row. */
uint32_t pd_row_memo_keep(struct pd_row_memo *memo, struct pd_row_place place, uint32_t row);

/* Names are dense, so the places of one context lie side by side and seldom collide. */
static inline size_t pd_row_memo_index(const struct pd_row_memo *memo, struct pd_row_place place)
{
	uint32_t base = (place.event * 0x85ebca6bU + place.context * 0x9e3779b1U) >> 16;

	return (base + (place.symbol > PD_UNKNOWN ? place.symbol : place.path)) %
	       PD_COUNT(memo->slots);
}

/* NULL unless the place is in its slot. */
static inline const struct pd_row_slot *pd_row_memo_slot_of(const struct pd_row_memo *memo,
							    struct pd_row_place place)
{
	const struct pd_row_slot *slot = &memo->slots[pd_row_memo_index(memo, place)];

	return PD_LIKELY(slot->place.symbol == place.symbol && slot->place.path == place.path &&
			 slot->place.event == place.event && slot->place.context == place.context)
		       ? slot
		       : NULL;
}

/* PD_NO_ROW if it is not known. */
static inline uint32_t pd_row_memo_find(const struct pd_row_memo *memo, struct pd_row_place place)
{
	const struct pd_row_slot *slot = pd_row_memo_slot_of(memo, place);

	if (PD_LIKELY(slot))
		return slot->row;
	return pd_row_memo_find_displaced(memo, place);
}
