/*
 * strides: searches or checks 64 bytes at a time, with the baseline's vector instructions or with
 * AVX2.
 */
#pragma once

#include "base/block.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
	PD_STRIDE = 64
};

/* One bit for each of the next PD_STRIDE bytes. */
typedef uint64_t pd_bits_of_byte(const char *bytes, char byte);

PD_INLINE uint64_t pd_bits_by_blocks(const char *bytes, char byte)
{
	uint64_t bits = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < PD_STRIDE; i += PD_BLOCK)
		bits |= (uint64_t)PD_BLOCK_BITS(PD_BLOCK_AT(bytes + i) == (uint8_t)byte) << i;
	return bits;
}

/* What each byte of a stride may be. It fits if, with the bias added, it is at most the limit. */
struct pd_byte_ranges {
	uint8_t biases[PD_STRIDE];
	int8_t limits[PD_STRIDE];
};

static inline void pd_allow_bytes(struct pd_byte_ranges *ranges, size_t at, uint8_t least,
				  uint8_t most)
{
	ranges->biases[at] = 0x80 - least;
	ranges->limits[at] = (int8_t)(INT8_MIN + most - least);
}

/* Whether the next PD_STRIDE bytes all fit. */
typedef bool pd_range_check(const char *bytes, const struct pd_byte_ranges *ranges);

PD_INLINE bool pd_fits_by_blocks(const char *bytes, const struct pd_byte_ranges *ranges)
{
	typedef int8_t signed_block __attribute__((vector_size(PD_BLOCK)));
	signed_block misfits = { 0 };

#pragma GCC unroll 4
	for (size_t i = 0; i < PD_STRIDE; i += PD_BLOCK)
		misfits |=
			(signed_block)(PD_BLOCK_AT(bytes + i) + PD_BLOCK_AT(ranges->biases + i)) >
			PD_LOAD(signed_block, ranges->limits + i);
	return !PD_BLOCK_BITS(misfits);
}

#ifdef __x86_64__
#define PD_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

PD_AVX2 PD_INLINE uint64_t pd_bits_with_avx2(const char *bytes, char byte)
{
	__m256i wanted = _mm256_set1_epi8(byte);
	uint32_t low = _mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)bytes), wanted));
	uint32_t high = _mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(bytes + 32)), wanted));

	return low | (uint64_t)high << 32;
}

PD_AVX2 PD_INLINE bool pd_fits_with_avx2(const char *bytes, const struct pd_byte_ranges *ranges)
{
	__m256i misfits = _mm256_setzero_si256();

#pragma GCC unroll 2
	for (size_t i = 0; i < PD_STRIDE; i += sizeof(misfits))
		misfits |= _mm256_cmpgt_epi8(
			_mm256_add_epi8(_mm256_loadu_si256((const void *)(bytes + i)),
					_mm256_loadu_si256((const void *)(ranges->biases + i))),
			_mm256_loadu_si256((const void *)(ranges->limits + i)));
	return !_mm256_movemask_epi8(misfits);
}

static inline bool pd_has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#endif
