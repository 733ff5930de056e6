/*
 * digits: numbers and short texts written at a bare pointer, for the per-sample path.
 *
 * Each function returns the end of what it wrote, and may spoil a few bytes after that.
 * Numbers are converted eight digits at a time. A "word" of digits holds one digit's value in each
 * byte, the most significant digit in the lowest byte.
 */
#pragma once

#include "base/text.h"

#include <endian.h>

enum {
	PD_EIGHT_DIGITS = 100000000,
	PD_LONGEST_NUMBER = 32, /* with what it spoils */
};

static inline uint64_t pd_decimal_word(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);

	return tens | (twos - tens * 10) << 8;
}

static inline uint64_t pd_hex_word(uint32_t value)
{
	uint64_t word = value;

	word = (word | word << 16) & UINT64_C(0x0000ffff0000ffff);
	word = (word | word << 8) & UINT64_C(0x00ff00ff00ff00ff);
	word = __builtin_bswap64((word | word << 4) & PD_EVERY_BYTE(0x0f));
	/* Letters lie further from '0' than their values say. */
	return word + ((word + PD_EVERY_BYTE(6)) >> 4 & PD_EVERY_BYTE(1)) * ('a' - '9' - 1);
}

static inline char *pd_write_word(char *out, uint64_t word, bool with_leading_zeros)
{
	unsigned skipped = with_leading_zeros ? 0 : __builtin_ctzll(word | UINT64_C(1) << 56) / 8;
	uint64_t text = htole64((word + PD_EVERY_BYTE('0')) >> 8 * skipped);

	memcpy(out, &text, 8);
	return out + 8 - skipped;
}

static inline char *pd_write_decimal(char *out, uint64_t value)
{
	if (value < 10) {
		*out = (char)('0' + value);
		return out + 1;
	}
	if (PD_LIKELY(value < PD_EIGHT_DIGITS))
		return pd_write_word(out, pd_decimal_word(value), false);
	uint64_t high = value / PD_EIGHT_DIGITS;

	if (high >= PD_EIGHT_DIGITS)
		out = pd_write_word(out, pd_decimal_word(high / PD_EIGHT_DIGITS), false);
	out = pd_write_word(out, pd_decimal_word(high % PD_EIGHT_DIGITS), high >= PD_EIGHT_DIGITS);
	return pd_write_word(out, pd_decimal_word(value % PD_EIGHT_DIGITS), true);
}

static inline char *pd_write_signed(char *out, int64_t value)
{
	*out = '-';
	return pd_write_decimal(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static inline char *pd_write_hex(char *out, uint64_t value)
{
	if (value >> 32)
		out = pd_write_word(out, pd_hex_word(value >> 32), false);
	return pd_write_word(out, pd_hex_word((uint32_t)value), value >> 32);
}

/* With nine decimals. */
static inline char *pd_write_seconds(char *out, uint64_t nanoseconds)
{
	uint32_t fraction = nanoseconds % PD_NANOSECONDS;

	out = pd_write_decimal(out, nanoseconds / PD_NANOSECONDS);
	out[0] = '.';
	out[1] = (char)('0' + fraction / PD_EIGHT_DIGITS);
	return pd_write_word(out + 2, pd_decimal_word(fraction % PD_EIGHT_DIGITS), true);
}

/* Faster than memcpy for short texts of varying length. It spoils up to PD_SLACK bytes. */
static inline char *pd_write_with_slack(char *out, struct pd_text text)
{
	size_t done = 0;

	do
		memcpy(out + done, text.bytes + done, PD_SLACK);
	while ((done += PD_SLACK) < text.length);
	return out + text.length;
}
