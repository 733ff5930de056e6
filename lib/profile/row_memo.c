#include "profile/row_memo.h"

#include "base/map.h"

enum {
	MOST_PROBES = 16 /* so that no input can make a search long */
};

/* The place's slot, or a free one, or else the last that was tried. */
static size_t probe(const struct pd_row_memo *memo, struct pd_row_place place)
{
	size_t at = pd_hash_u64((uint64_t)place.symbol << 32 | place.path,
				((uint64_t)place.event << 32 | place.context) * 0x9e3779b1U);

	for (size_t tried = 1;; tried++, at++) {
		const struct pd_row_slot *slot = &memo->displaced[at % PD_COUNT(memo->displaced)];

		if (!memcmp(&slot->place, &place, sizeof(place)) || !slot->place.event ||
		    tried == MOST_PROBES)
			return slot - memo->displaced;
	}
}

uint32_t pd_row_memo_find_displaced(const struct pd_row_memo *memo, struct pd_row_place place)
{
	const struct pd_row_slot *slot = &memo->displaced[probe(memo, place)];

	return memcmp(&slot->place, &place, sizeof(place)) ? PD_NO_ROW : slot->row;
}

uint32_t pd_row_memo_keep(struct pd_row_memo *memo, struct pd_row_place place, uint32_t row)
{
	struct pd_row_slot *slot = &memo->slots[pd_row_memo_index(memo, place)];

	/* The one that came first is likely to be the hotter, and mostly keeps the faster slot. */
	if (slot->place.event && 4 * ++memo->displaced_count > 3 * PD_COUNT(memo->displaced)) {
		memset(memo->displaced, 0, sizeof(memo->displaced));
		memo->displaced_count = 0;
	} else if (slot->place.event) {
		slot = &memo->displaced[probe(memo, place)];
	}
	*slot = (struct pd_row_slot){ place, row };
	return row;
}
