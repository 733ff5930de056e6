#include "base/buf.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>

enum {
	EIGHT_DIGITS = 100000000
};

void pd_buf_release(struct pd_buf *buf)
{
	free(buf->bytes);
	*buf = (struct pd_buf){ 0 };
}

const char *pd_buf_string(struct pd_buf *buf)
{
	*pd_buf_room(buf, 1) = '\0';
	return buf->bytes;
}

void pd_put_varint(struct pd_buf *buf, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		pd_put_char(buf, (char)(value | 0x80));
	pd_put_char(buf, (char)value);
}

void pd_put_repeated(struct pd_buf *buf, char byte, size_t count)
{
	memset(pd_buf_room(buf, count), byte, count);
	buf->length += count;
}

/*
 * Numbers are most of a line, so they are converted eight digits at a time. A "word" of digits
 * holds one digit's value in each byte, the most significant digit in the lowest byte.
 */
static inline uint64_t decimal_word(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);

	return tens | (twos - tens * 10) << 8;
}

static inline uint64_t hex_word(uint32_t value)
{
	uint64_t word = value;

	word = (word | word << 16) & UINT64_C(0x0000ffff0000ffff);
	word = (word | word << 8) & UINT64_C(0x00ff00ff00ff00ff);
	return __builtin_bswap64((word | word << 4) & PD_EVERY_BYTE(0x0f));
}

static inline void put_word(struct pd_buf *buf, uint64_t word, bool with_leading_zeros)
{
	unsigned skipped = with_leading_zeros ? 0 : __builtin_ctzll(word | UINT64_C(1) << 56) / 8;
	uint64_t letters = (word + PD_EVERY_BYTE(6)) >> 4 & PD_EVERY_BYTE(1);
	uint64_t text =
		htole64((word + PD_EVERY_BYTE('0') + letters * ('a' - '9' - 1)) >> 8 * skipped);

	memcpy(pd_buf_room(buf, 8), &text, 8);
	buf->length += 8 - skipped;
}

void pd_put_decimal(struct pd_buf *buf, uint64_t value)
{
	if (value < 10) {
		pd_put_char(buf, (char)('0' + value));
	} else if (value >= EIGHT_DIGITS) {
		pd_put_decimal(buf, value / EIGHT_DIGITS);
		put_word(buf, decimal_word(value % EIGHT_DIGITS), true);
	} else {
		put_word(buf, decimal_word(value), false);
	}
}

void pd_put_signed(struct pd_buf *buf, int64_t value)
{
	if (value < 0)
		pd_put_char(buf, '-');
	pd_put_decimal(buf, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void pd_put_hex(struct pd_buf *buf, uint64_t value)
{
	if (value >> 32)
		put_word(buf, hex_word(value >> 32), false);
	put_word(buf, hex_word((uint32_t)value), value >> 32);
}

void pd_put_hex_bytes(struct pd_buf *buf, struct pd_text bytes)
{
	static const char digits[] = "0123456789abcdef";
	char *out = pd_buf_room(buf, 2 * bytes.length);

	for (size_t i = 0; i < bytes.length; i++) {
		*out++ = digits[(unsigned char)bytes.bytes[i] >> 4];
		*out++ = digits[bytes.bytes[i] & 15];
	}
	buf->length += 2 * bytes.length;
}

void pd_put_seconds(struct pd_buf *buf, uint64_t nanoseconds)
{
	uint32_t fraction = nanoseconds % PD_NANOSECONDS;
	char head[] = { '.', (char)('0' + fraction / EIGHT_DIGITS) };

	pd_put_decimal(buf, nanoseconds / PD_NANOSECONDS);
	pd_put(buf, head, sizeof(head));
	put_word(buf, decimal_word(fraction % EIGHT_DIGITS), true);
}

void pd_putf(struct pd_buf *buf, const char *format, ...)
{
	PD_AUTO_FREE char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		pd_out_of_memory();
	pd_put(buf, text, length);
}
