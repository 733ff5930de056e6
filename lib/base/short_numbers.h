/*
 * short_numbers: numbers parsed all at once, for the per-sample path. The text must have slack.
 */
#pragma once

#include "base/block.h"

/* The digits' values, one in each byte, with zeros before them. */
PD_INLINE uint64_t pd_digits_in_word(struct pd_text text)
{
	return (le64toh(PD_LOAD(uint64_t, text.bytes)) ^ PD_EVERY_BYTE('0'))
	       << 8 * (8 - text.length);
}

/* The text is known to be one to eight digits. */
PD_INLINE uint64_t pd_value_of_digits(struct pd_text text)
{
	/* Each step joins neighbours: digits, then pairs, then fours. */
	uint64_t word = pd_digits_in_word(text) * (10 << 8 | 1) >> 8 & UINT64_C(0x00ff00ff00ff00ff);

	word = word * (100 << 16 | 1) >> 16 & UINT64_C(0x0000ffff0000ffff);
	return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* One to eight digits. False for anything else. */
PD_INLINE bool pd_parse_short_decimal(struct pd_text text, uint64_t *value)
{
	if (PD_UNLIKELY(text.length - 1 > 7))
		return false;
	uint64_t word = pd_digits_in_word(text);

	if (PD_UNLIKELY((word | (word + PD_EVERY_BYTE(6))) & PD_EVERY_BYTE(0xf0)))
		return false;
	*value = pd_value_of_digits(text);
	return true;
}

/* One to sixteen digits, in lower case. False for anything else. */
PD_INLINE bool pd_parse_short_hex(struct pd_text text, uint64_t *value)
{
	typedef uint16_t pairs __attribute__((vector_size(PD_BLOCK)));
	typedef uint8_t bytes __attribute__((vector_size(PD_BLOCK / 2)));

	if (text.length - 1 >= PD_BLOCK)
		return false;
	pd_block characters = PD_BLOCK_AT(text.bytes);
	pd_block letters = (pd_block)(characters - 'a' < 6);

	if (!pd_bits_lead(PD_BLOCK_BITS(letters | (pd_block)(characters - '0' < 10)), text.length))
		return false;
	pairs digits = (pairs)((characters + (letters & 9)) & 0xf);

	digits = BYTE_ORDER == LITTLE_ENDIAN ? digits << 4 | digits >> 8 : digits >> 4 | digits;
	*value = be64toh((uint64_t) __builtin_convertvector(digits, bytes)) >>
		 4 * (PD_BLOCK - text.length);
	return true;
}

/* As pd_parse_hex. */
static inline bool pd_parse_hex_with_slack(struct pd_text text, uint64_t *value)
{
	return pd_parse_short_hex(text, value) || pd_parse_hex(text, value);
}
