/*
 * strides: finds a byte among 64 at a time, with the baseline's vector instructions or with AVX2.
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

#ifdef __x86_64__
#define PD_AVX2 __attribute__((target("avx2,bmi,popcnt")))

PD_AVX2 PD_INLINE uint64_t pd_bits_with_avx2(const char *bytes, char byte)
{
	__m256i wanted = _mm256_set1_epi8(byte);
	uint32_t low = _mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)bytes), wanted));
	uint32_t high = _mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(bytes + 32)), wanted));

	return low | (uint64_t)high << 32;
}

static inline bool pd_has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}
#endif
