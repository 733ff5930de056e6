/*
 * digits: numbers and short texts written at a bare pointer, for the per-sample path.
 *
 * Each function returns the end of what it wrote, and may spoil a few bytes after that.
 * Decimal numbers are written three digits at a time, from a table.
 */
#pragma once

#include "base/block.h"

enum {
	PD_THOUSAND = 1000,
	PD_MILLION = 1000000,
	PD_BILLION = 1000000000,
	PD_LONGEST_VARINT = 10,
	PD_LONGEST_NUMBER = 32, /* with what it spoils */
};

struct pd_triple {
	char digits[3];
	uint8_t leading_zeros; /* at most two */
};

/* By value. The last is only slack. */
extern const struct pd_triple pd_triples[PD_THOUSAND + 1];

static inline char *pd_write_triple(char *out, size_t value)
{
	memcpy(out, &pd_triples[value], sizeof(struct pd_triple));
	return out + 3;
}

/* Without leading zeros. */
static inline char *pd_write_first_triple(char *out, size_t value)
{
	size_t skipped = pd_triples[value].leading_zeros;

	memcpy(out, (const char *)&pd_triples[value] + skipped, sizeof(struct pd_triple));
	return out + 3 - skipped;
}

static inline char *pd_write_last_six_digits(char *out, uint32_t value)
{
	out = pd_write_triple(out, value / PD_THOUSAND - value / PD_MILLION * PD_THOUSAND);
	return pd_write_triple(out, value % PD_THOUSAND);
}

/* These two take a value below a billion. */

static inline char *pd_write_nine_digits(char *out, uint32_t value)
{
	return pd_write_last_six_digits(pd_write_triple(out, value / PD_MILLION), value);
}

PD_INLINE char *pd_write_short_decimal(char *out, uint32_t value)
{
	if (value < PD_THOUSAND)
		return pd_write_first_triple(out, value);
	if (value < PD_MILLION)
		return pd_write_triple(pd_write_first_triple(out, value / PD_THOUSAND),
				       value % PD_THOUSAND);
	return pd_write_last_six_digits(pd_write_first_triple(out, value / PD_MILLION), value);
}

/* For a billion or more. */
char *pd_write_long_decimal(char *out, uint64_t value);

PD_INLINE char *pd_write_decimal(char *out, uint64_t value)
{
	return PD_LIKELY(value < PD_BILLION) ? pd_write_short_decimal(out, value)
					     : pd_write_long_decimal(out, value);
}

PD_INLINE char *pd_write_signed(char *out, int64_t value)
{
	uint64_t size = value;

	if (PD_UNLIKELY(value < 0)) {
		*out++ = '-';
		size = -size;
	}
	return pd_write_decimal(out, size);
}

static inline char *pd_write_hex(char *out, uint64_t value)
{
	typedef uint8_t bytes __attribute__((vector_size(PD_BLOCK / 2)));
	typedef uint16_t pairs __attribute__((vector_size(PD_BLOCK)));
	typedef int8_t signed_block __attribute__((vector_size(PD_BLOCK)));
	unsigned skipped = __builtin_clzll(value | 1) / 4;
	pairs spread = __builtin_convertvector((bytes)htobe64(value << 4 * skipped), pairs);
	pd_block digits = (pd_block)(BYTE_ORDER == LITTLE_ENDIAN ? spread >> 4 | spread << 8
								 : spread << 4 | spread) &
			  0xf;

	digits += '0' + ((pd_block)((signed_block)digits > 9) & ('a' - '9' - 1));
	memcpy(out, &digits, PD_BLOCK);
	return out + PD_BLOCK - skipped;
}

/* LEB128. */
static inline char *pd_write_varint(char *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (char)(value | 0x80);
	*out = (char)value;
	return out + 1;
}

/* With nine decimals. */
PD_INLINE char *pd_write_seconds(char *out, uint64_t nanoseconds)
{
	out = pd_write_decimal(out, nanoseconds / PD_NANOSECONDS);
	*out = '.';
	return pd_write_nine_digits(out + 1, nanoseconds % PD_NANOSECONDS);
}

/* Faster than memcpy for short texts of varying length. It spoils up to PD_SLACK bytes. */
static inline char *pd_write_with_slack(char *out, struct pd_text text)
{
	const size_t step = PD_SLACK / 2;

	memcpy(out, text.bytes, step);
	for (size_t done = step; done < text.length; done += PD_SLACK)
		memcpy(out + done, text.bytes + done, PD_SLACK);
	return out + text.length;
}
