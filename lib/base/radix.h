/*
 * radix: a stable sort, faster than qsort, of structs whose first member is a uint64_t key.
 */
#pragma once

#include "base/cursor.h"

enum {
	PD_RADIX_BITS = 11,
	PD_RADIX = 1 << PD_RADIX_BITS,
};

PD_INLINE void pd_sort_by_digit(const char *from, char *to, size_t count, size_t size,
				unsigned shift)
{
	uint32_t next[PD_RADIX + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(PD_LOAD(uint64_t, from + i * size) >> shift) % PD_RADIX + 1]++;
	for (size_t digit = 1; digit < PD_RADIX; digit++)
		next[digit] += next[digit - 1];
	for (const char *item = from; item < from + count * size; item += size)
		memcpy(to + next[(PD_LOAD(uint64_t, item) >> shift) % PD_RADIX]++ * size, item,
		       size);
}

/* The bits in which the keys differ, or 0 if they are in order. */
PD_INLINE uint64_t pd_bits_to_sort(const void *items, size_t count, size_t size)
{
	uint64_t varying = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		uint64_t key = PD_LOAD(uint64_t, (const char *)items + i * size);

		varying |= key ^ PD_LOAD(uint64_t, items);
		is_sorted &= key >= PD_LOAD(uint64_t, (const char *)items + (i - 1) * size);
	}
	return is_sorted ? 0 : varying;
}

PD_INLINE void *pd_sort_by_bits(void *items, void *spare, size_t count, size_t size, uint64_t bits)
{
	while (bits) {
		unsigned shift = __builtin_ctzll(bits);
		void *sorted = spare;

		pd_sort_by_digit(items, sorted, count, size, shift);
		bits &= ~((uint64_t)(PD_RADIX - 1) << shift);
		spare = items;
		items = sorted;
	}
	return items;
}

/* Returns whichever of the two arrays ends up sorted. Both have room for `count`. */
PD_INLINE void *pd_radix_sort_between(void *items, void *spare, size_t count, size_t size)
{
	return pd_sort_by_bits(items, spare, count, size, pd_bits_to_sort(items, count, size));
}

/* Returns the sorted array: `items`, or else a new one of `count`, and `items` has been freed. */
PD_INLINE void *pd_radix_sorted(void *items, size_t count, size_t size)
{
	uint64_t bits = pd_bits_to_sort(items, count, size);

	if (!bits)
		return items;
	void *spare = pd_resize(NULL, count, size);
	void *sorted = pd_sort_by_bits(items, spare, count, size, bits);

	free(sorted == spare ? items : spare);
	return sorted;
}

/* For a PD_VEC of fewer than 2^32 items. */
#define PD_RADIX_SORT(vec)                                                                         \
	((vec).items = pd_radix_sorted((vec).items, (vec).count, sizeof(*(vec).items)),            \
	 (vec).capacity = (vec).count)
