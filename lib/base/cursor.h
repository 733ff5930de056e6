/*
 * cursor: reads untrusted bytes with bounds checks. It borrows the bytes.
 *
 * A read past the end gives zeros and sets `overrun`, which stays set. So a parser reads a whole
 * structure and checks once; a loop over a count from the input must also stop on `overrun`.
 */
#pragma once

#include "base/text.h"

struct pd_cursor {
	const char *at;
	size_t left;
	bool swap; /* the integers are in the other byte order */
	bool overrun;
};

/* Unchecked, at any alignment, in this machine's byte order. */
#define PD_LOAD(type, address)                                                                     \
	({                                                                                         \
		type loaded_;                                                                      \
		memcpy(&loaded_, address, sizeof(loaded_));                                        \
		loaded_;                                                                           \
	})

static inline struct pd_cursor pd_cursor_over(struct pd_text bytes, bool swap)
{
	return (struct pd_cursor){ bytes.bytes, bytes.length, swap, false };
}

/* `count` items of `width` bytes; nothing if they are not all there. */
static inline struct pd_text pd_take_array(struct pd_cursor *cursor, uint64_t count, size_t width)
{
	size_t size;

	if (PD_UNLIKELY(__builtin_mul_overflow(count, width, &size) || size > cursor->left)) {
		cursor->overrun = true;
		cursor->left = 0;
		return PD_TEXT("");
	}
	if (!size)
		return PD_TEXT("");
	cursor->at += size;
	cursor->left -= size;
	return (struct pd_text){ cursor->at - size, size };
}

static inline struct pd_text pd_take(struct pd_cursor *cursor, uint64_t size)
{
	return pd_take_array(cursor, size, 1);
}

/* A copy that has moved on by `offset`, for tables that point into one another. */
static inline struct pd_cursor pd_cursor_at(struct pd_cursor cursor, uint64_t offset)
{
	pd_take(&cursor, offset);
	return cursor;
}

static inline uint8_t pd_take_u8(struct pd_cursor *cursor)
{
	return pd_take(cursor, 1).bytes[0];
}

#define PD_DEFINE_TAKE(bits)                                                                       \
	static inline uint##bits##_t pd_take_u##bits(struct pd_cursor *cursor)                     \
	{                                                                                          \
		struct pd_text taken = pd_take(cursor, (bits) / 8);                                \
		uint##bits##_t value = taken.length ? PD_LOAD(uint##bits##_t, taken.bytes) : 0;    \
		return cursor->swap ? __builtin_bswap##bits(value) : value;                        \
	}
PD_DEFINE_TAKE(16)
PD_DEFINE_TAKE(32)
PD_DEFINE_TAKE(64)

/* The lowest 64 bits of an integer of `size` bytes. */
static inline uint64_t pd_take_sized(struct pd_cursor *cursor, unsigned size)
{
	if (size == 4)
		return pd_take_u32(cursor);
	if (size == 8)
		return pd_take_u64(cursor);

	struct pd_text bytes = pd_take(cursor, size);
	bool is_big_endian = cursor->swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	uint64_t value = 0;

	for (size_t i = 0; i < bytes.length; i++)
		value = value << 8 | (uint8_t)bytes.bytes[is_big_endian ? i : size - 1 - i];
	return value;
}

static inline uint64_t pd_take_varint(struct pd_cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = pd_take_u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

/* Takes a string and its terminating NUL, which must be there. The result excludes the NUL. */
static inline struct pd_text pd_take_string(struct pd_cursor *cursor)
{
	struct pd_text text = pd_take(cursor, cursor->left ? strnlen(cursor->at, cursor->left) : 0);

	pd_take(cursor, 1);
	return text;
}
