/*
 * block: works on sixteen bytes at a time, with the target's baseline vector instructions.
 */
#pragma once

#include "base/cursor.h"

#include <endian.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
	PD_BLOCK = 16
};

typedef uint8_t pd_block __attribute__((vector_size(PD_BLOCK)));

/* A macro, as 32-bit x86 has no agreed way to pass or return a vector. */
#define PD_BLOCK_AT(bytes) PD_LOAD(pd_block, bytes)

/* One bit for each byte of a comparison's result. */
#ifdef __SSE2__
#define PD_BLOCK_BITS(truths) ((unsigned)_mm_movemask_epi8((__m128i)(truths)))
#else
#define PD_BLOCK_BITS(truths) pd_gather_bits((pd_block[]){ (pd_block)(truths) })
#endif

static inline unsigned pd_gather_bits(const pd_block *truths)
{
	unsigned bits = 0;

	for (size_t at = 0; at < PD_BLOCK; at += 8) {
		uint64_t ones =
			le64toh(PD_LOAD(uint64_t, (const char *)truths + at)) & PD_EVERY_BYTE(1);

		bits |= (unsigned)(ones * UINT64_C(0x0102040810204080) >> 56) << at;
	}
	return bits;
}

/* Whether the first `count` bits are set. `count` is at most PD_BLOCK. */
static inline bool pd_bits_lead(unsigned bits, size_t count)
{
	return (size_t)__builtin_ctz(~bits) >= count;
}

static inline bool pd_equal_with_slack(struct pd_text a, struct pd_text b)
{
	if (a.length != b.length)
		return false;
	for (size_t at = 0;; at += PD_BLOCK) {
		unsigned same =
			PD_BLOCK_BITS(PD_BLOCK_AT(a.bytes + at) == PD_BLOCK_AT(b.bytes + at));

		if (a.length - at <= PD_BLOCK)
			return pd_bits_lead(same, a.length - at);
		if (same != (1U << PD_BLOCK) - 1)
			return false;
	}
}

/* The index of the first such byte, or the text's length. Faster than memchr for short texts. */
static inline size_t pd_find_with_slack(struct pd_text text, uint8_t byte)
{
	for (size_t at = 0; at < text.length; at += PD_BLOCK) {
		unsigned found = PD_BLOCK_BITS(PD_BLOCK_AT(text.bytes + at) == byte);

		if (found)
			return PD_MIN(at + __builtin_ctz(found), text.length);
	}
	return text.length;
}

/* As pd_text_split. */
static inline bool pd_split_with_slack(struct pd_text *rest, char separator, struct pd_text *item)
{
	if (!rest->bytes)
		return false;
	*item = (struct pd_text){ rest->bytes, pd_find_with_slack(*rest, separator) };
	*rest = item->length < rest->length ? pd_text_after(*rest, item->length + 1)
					    : (struct pd_text){ 0 };
	return true;
}
