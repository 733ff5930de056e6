#include "profile/spread.h"

enum {
	PRECISION = 7 /* bits after the first: a bucket's middle is within 0.4% of all in it */
};

static uint32_t bucket_of(uint64_t value)
{
	unsigned dropped = 63 - __builtin_clzll(value | 1 << PRECISION) - PRECISION;

	return (dropped << PRECISION) + (uint32_t)(value >> dropped);
}

static uint64_t middle_of(uint32_t bucket)
{
	unsigned dropped = PD_MAX(bucket >> PRECISION, 1U) - 1;

	return ((uint64_t)(bucket - (dropped << PRECISION)) << dropped) +
	       (UINT64_C(1) << dropped) / 2;
}

static __attribute__((noinline)) void put_back(struct pd_spreads *spreads, struct pd_map_slot *busy)
{
	if (busy->value)
		pd_map_add(&spreads->buckets, busy->key, busy->value);
	busy->value = 0;
}

void pd_spreads_add(struct pd_spreads *spreads, uint32_t row)
{
	struct pd_row_spread *spread = PD_SLOT(spreads->rows, row);
	uint64_t value = spreads->value, count = spreads->count;
	uint32_t bucket = bucket_of(value);
	uint64_t key = (uint64_t)row << 32 | bucket;
	struct pd_map_slot *busy = &spreads->busy[(bucket + 739 * row) % PD_COUNT(spreads->busy)];

	if (spread->last_sample == spreads->samples || !count)
		return;
	spread->last_sample = spreads->samples;
	spread->has_sums |= spreads->is_sum;
	if (!spread->count || value < spread->figures[PD_LEAST])
		spread->figures[PD_LEAST] = value;
	spread->figures[PD_GREATEST] = PD_MAX(spread->figures[PD_GREATEST], value);
	spread->count += count;
	if (PD_UNLIKELY(busy->key != key))
		put_back(spreads, busy);
	*busy = (struct pd_map_slot){ key, busy->value + count };
}

static int compare_slots(const void *first, const void *second)
{
	const struct pd_map_slot *a = first, *b = second;

	return PD_ORDER(a->key, b->key);
}

/* Of the least value that so many percent of all do not exceed, from 1. */
static uint64_t rank_of(uint64_t count, unsigned percent)
{
	return count / 100 * percent + (count % 100 * percent + 99) / 100;
}

void pd_spreads_finish(struct pd_spreads *spreads)
{
	static const uint8_t percents[] = { [PD_P50] = 50, [PD_P90] = 90, [PD_P99] = 99 };
	size_t used = 0;
	uint64_t below = 0;

	for (size_t i = 0; spreads->samples && i < PD_COUNT(spreads->busy); i++)
		put_back(spreads, &spreads->busy[i]);
	struct pd_map_slot *slots = spreads->buckets.slots;

	for (size_t i = 0; i < spreads->buckets.capacity; i++)
		if (slots[i].value)
			slots[used++] = slots[i];
	if (used)
		qsort(slots, used, sizeof(*slots), compare_slots);
	for (size_t i = 0; i < used; i++) {
		struct pd_row_spread *spread = &spreads->rows.items[slots[i].key >> 32];
		uint64_t *figures = spread->figures, middle = middle_of((uint32_t)slots[i].key);

		middle = PD_MIN(PD_MAX(middle, figures[PD_LEAST]), figures[PD_GREATEST]);
		for (enum pd_statistic which = PD_P50; which <= PD_P99; which++)
			if (below < rank_of(spread->count, percents[which]))
				figures[which] = middle;
		below = below + slots[i].value == spread->count ? 0 : below + slots[i].value;
	}
	pd_map_release(&spreads->buckets);
}

const uint64_t *pd_spread_figures(const struct pd_spreads *spreads, uint32_t row)
{
	const struct pd_row_spread *spread =
		row < spreads->rows.count ? &spreads->rows.items[row] : NULL;

	return spread && spread->count && !spread->has_sums ? spread->figures : NULL;
}

void pd_spreads_release(struct pd_spreads *spreads)
{
	free(spreads->rows.items);
	pd_map_release(&spreads->buckets);
}
