#include "format/lines/tabs.h"

#include "format/lines/strides.h"

/* Stores `first` plus the place of each bit. Returns their number. */
typedef size_t place_storer(uint32_t *places, uint64_t bits, uint32_t first);

PD_INLINE size_t find_fields(struct pd_text text, struct pd_field_starts *found,
			     pd_bits_of_byte *bits_of, place_storer *store)
{
	size_t count = 1;

	for (size_t at = 0;; at += PD_STRIDE) {
		uint64_t ends = bits_of(text.bytes + at, '\n'),
			 tabs = bits_of(text.bytes + at, '\t');

		if (PD_UNLIKELY(text.length - at < PD_STRIDE))
			ends |= UINT64_C(1) << (text.length - at);
		if (PD_LIKELY(count < PD_MOST_STARTS))
			count += store(found->starts + count, tabs & (ends - 1) & ~ends, at + 1);
		if (ends) {
			size_t length = at + __builtin_ctzll(ends);

			found->count = PD_MIN(count, (size_t)PD_MOST_STARTS);
			found->starts[0] = 0;
			found->starts[found->count] = length + 1;
			return length;
		}
	}
}

PD_INLINE size_t store_one_by_one(uint32_t *places, uint64_t bits, uint32_t first)
{
	size_t count = 0;

	for (; bits; bits &= bits - 1)
		places[count++] = first + __builtin_ctzll(bits);
	return count;
}

size_t pd_find_fields_portably(struct pd_text text, struct pd_field_starts *found)
{
	return find_fields(text, found, pd_bits_by_blocks, store_one_by_one);
}

#ifdef __x86_64__
/* It stores a few too many, so that the loop's length varies less from line to line. */
PD_AVX2 PD_INLINE size_t store_in_threes(uint32_t *places, uint64_t bits, uint32_t first)
{
	size_t count = __builtin_popcountll(bits);

	do {
#pragma GCC unroll 3
		for (size_t i = 0; i < 3; i++, bits &= bits - 1)
			*places++ = first + _tzcnt_u64(bits);
	} while (bits);
	return count;
}

PD_AVX2 static size_t find_with_avx2(struct pd_text text, struct pd_field_starts *found)
{
	return find_fields(text, found, pd_bits_with_avx2, store_in_threes);
}
#endif

size_t pd_find_fields(struct pd_text text, struct pd_field_starts *found)
{
#ifdef __x86_64__
	if (pd_has_avx2())
		return find_with_avx2(text, found);
#endif
	return pd_find_fields_portably(text, found);
}
