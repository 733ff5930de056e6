#include "profile/row_memo.h"

enum {
	MOST_DISPLACED = 1 << 15
};

uint32_t pd_row_memo_find_displaced(const struct pd_row_memo *memo, struct pd_row_place place)
{
	uint32_t number = pd_keyset_find(&memo->displaced, &place, sizeof(place));

	return number == PD_NO_KEY ? PD_NO_ROW : memo->displaced_rows.items[number];
}

uint32_t pd_row_memo_keep(struct pd_row_memo *memo, struct pd_row_place place, uint32_t row)
{
	struct pd_row_slot *slot = &memo->slots[pd_row_memo_index(memo, place)];

	if (memo->displaced.keys.count == MOST_DISPLACED)
		pd_keyset_release(&memo->displaced);
	if (slot->place.event)
		*PD_SLOT(memo->displaced_rows, pd_keyset_add(&memo->displaced, &slot->place,
							     sizeof(slot->place))) = slot->row;
	*slot = (struct pd_row_slot){ place, row };
	return row;
}

void pd_row_memo_release(struct pd_row_memo *memo)
{
	pd_keyset_release(&memo->displaced);
	free(memo->displaced_rows.items);
}
