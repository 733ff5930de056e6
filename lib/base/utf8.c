#include "base/utf8.h"

#include "base/block.h"

#ifdef __x86_64__
#include <immintrin.h>

enum {
	STRIDE = 256
};

/* Taken as signed, the bytes of ASCII but for NUL are those above zero. */
__attribute__((target("avx2"))) static size_t skip_ascii_in_strides(struct pd_text text)
{
	size_t at = 0;

	for (; text.length - at >= STRIDE; at += STRIDE) {
		__m256i least = _mm256_set1_epi8(1);

#pragma GCC unroll 8
		for (size_t i = 0; i < STRIDE; i += sizeof(least))
			least = _mm256_min_epi8(
				least, _mm256_loadu_si256((const void *)(text.bytes + at + i)));
		if (_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(1), least)))
			break;
	}
	return at;
}
#endif

/* Stops at a NUL, at a byte beyond ASCII, or less than a block from the end. */
static struct pd_text skip_ascii(struct pd_text text)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		text = pd_text_after(text, skip_ascii_in_strides(text));
#endif
	for (; text.length >= PD_BLOCK; text = pd_text_after(text, PD_BLOCK)) {
		unsigned others = PD_BLOCK_BITS(PD_BLOCK_AT(text.bytes) - 1 >= 0x7f);

		if (others)
			return pd_text_after(text, __builtin_ctz(others));
	}
	return text;
}

size_t pd_clean_length(struct pd_text text)
{
	struct pd_text rest = text;

	while ((rest = skip_ascii(rest)).length) {
		struct pd_character next;

		do {
			next = pd_take_character(&rest);
			if (!next.is_valid || !next.code)
				return next.text.bytes - text.bytes;
		} while (rest.length && (rest.length < PD_BLOCK || (uint8_t)*rest.bytes >= 0x80));
	}
	return text.length;
}
