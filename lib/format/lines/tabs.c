#include "format/lines/tabs.h"

#include "base/block.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
	STRIDE = 64
};

static inline uint64_t within(uint64_t bits, size_t length)
{
	return length < STRIDE ? bits & ((UINT64_C(1) << length) - 1) : bits;
}

size_t pd_find_fields_portably(struct pd_text line, uint32_t starts[PD_ROOM_FOR_STARTS])
{
	size_t count = 1;

	for (size_t at = 0; at < line.length && count < PD_MOST_STARTS; at += STRIDE) {
		uint64_t tabs = 0;

#pragma GCC unroll 4
		for (size_t i = 0; i < STRIDE; i += PD_BLOCK)
			tabs |= (uint64_t)PD_BLOCK_BITS(PD_BLOCK_AT(line.bytes + at + i) == '\t')
				<< i;
		for (tabs = within(tabs, line.length - at); tabs; tabs &= tabs - 1)
			starts[count++] = at + __builtin_ctzll(tabs) + 1;
	}
	return count;
}

#ifdef __x86_64__
/* One instruction packs the places of a stride's tabs, so no branch depends on their number. */
__attribute__((target("avx512bw,avx512vbmi2,popcnt"))) static size_t
find_by_compressing(struct pd_text line, uint32_t *starts)
{
	const __m512i from_one_to_64 = _mm512_set_epi64(
		0x403f3e3d3c3b3a39, 0x3837363534333231, 0x302f2e2d2c2b2a29, 0x2827262524232221,
		0x201f1e1d1c1b1a19, 0x1817161514131211, 0x100f0e0d0c0b0a09, 0x0807060504030201);
	size_t count = 1;

	for (size_t at = 0; at < line.length && count < PD_MOST_STARTS; at += STRIDE) {
		__m512i text = _mm512_loadu_si512(line.bytes + at);
		uint64_t tabs = within(_mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8('\t')),
				       line.length - at);
		__m128i first_16 =
			_mm512_castsi512_si128(_mm512_maskz_compress_epi8(tabs, from_one_to_64));

		_mm512_storeu_si512(starts + count, _mm512_add_epi32(_mm512_cvtepu8_epi32(first_16),
								     _mm512_set1_epi32((int)at)));
		count += __builtin_popcountll(tabs);
	}
	return count;
}
#endif

size_t pd_find_fields(struct pd_text line, uint32_t starts[PD_ROOM_FOR_STARTS])
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512vbmi2"))
		return find_by_compressing(line, starts);
#endif
	return pd_find_fields_portably(line, starts);
}
