#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

void pd_buf_release(struct pd_buf *buf)
{
	if (!buf->is_borrowed)
		free(buf->bytes);
	*buf = (struct pd_buf){ 0 };
}

void pd_buf_grow(struct pd_buf *buf, size_t size)
{
	const char *borrowed = buf->is_borrowed ? PD_MOVE(buf->bytes) : NULL;

	buf->bytes = pd_grow(buf->bytes, &buf->capacity, buf->length + size, 1);
	buf->is_borrowed = false;
	if (borrowed)
		memcpy(buf->bytes, borrowed, buf->length);
}

const char *pd_buf_string(struct pd_buf *buf)
{
	*pd_buf_room(buf, 1) = '\0';
	return buf->bytes;
}

void pd_put_varint(struct pd_buf *buf, uint64_t value)
{
	pd_buf_reach(buf, pd_write_varint(pd_buf_room(buf, PD_LONGEST_VARINT), value));
}

void pd_put_repeated(struct pd_buf *buf, char byte, size_t count)
{
	memset(pd_buf_room(buf, count), byte, count);
	buf->length += count;
}

void pd_put_decimal(struct pd_buf *buf, uint64_t value)
{
	pd_buf_reach(buf, pd_write_decimal(pd_buf_room(buf, PD_LONGEST_NUMBER), value));
}

void pd_put_signed(struct pd_buf *buf, int64_t value)
{
	pd_buf_reach(buf, pd_write_signed(pd_buf_room(buf, PD_LONGEST_NUMBER), value));
}

void pd_put_hex(struct pd_buf *buf, uint64_t value)
{
	pd_buf_reach(buf, pd_write_hex(pd_buf_room(buf, PD_LONGEST_NUMBER), value));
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
	pd_buf_reach(buf, pd_write_seconds(pd_buf_room(buf, PD_LONGEST_NUMBER), nanoseconds));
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
