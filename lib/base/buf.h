/*
 * buf: a growable byte buffer, and ways to append text and numbers. A zeroed struct is empty.
 */
#pragma once

#include "base/digits.h"

struct pd_buf {
	char *bytes;
	size_t length, capacity;
	bool is_borrowed; /* its memory, until it has to grow */
};

void pd_buf_release(struct pd_buf *buf);
/* The slow part of pd_buf_room. */
void pd_buf_grow(struct pd_buf *buf, size_t size);
/* The bytes with a NUL after them, borrowed until the next change. */
const char *pd_buf_string(struct pd_buf *buf);

static inline struct pd_text pd_buf_text(const struct pd_buf *buf)
{
	return (struct pd_text){ buf->bytes, buf->length };
}

/* Makes room at the end and points to it. The caller adds what it wrote to `length`. */
static inline char *pd_buf_room(struct pd_buf *buf, size_t size)
{
	if (PD_UNLIKELY(size > buf->capacity - buf->length || !buf->bytes))
		pd_buf_grow(buf, size);
	return buf->bytes + buf->length;
}

/* After pd_buf_room: sets `length` from a pointer to the end of what was written. */
static inline void pd_buf_reach(struct pd_buf *buf, const char *end)
{
	buf->length = end - buf->bytes;
}

static inline void pd_put(struct pd_buf *buf, const void *bytes, size_t size)
{
	if (size)
		memcpy(pd_buf_room(buf, size), bytes, size);
	buf->length += size;
}

static inline void pd_put_char(struct pd_buf *buf, char byte)
{
	*pd_buf_room(buf, 1) = byte;
	buf->length++;
}

static inline void pd_put_text(struct pd_buf *buf, struct pd_text text)
{
	pd_put(buf, text.bytes, text.length);
}

static inline void pd_put_with_slack(struct pd_buf *buf, struct pd_text text)
{
	pd_buf_reach(buf, pd_write_with_slack(pd_buf_room(buf, text.length + PD_SLACK), text));
}

static inline void pd_put_string(struct pd_buf *buf, const char *string)
{
	pd_put(buf, string, strlen(string));
}

/* Binary, in this machine's byte order. */
static inline void pd_put_u32(struct pd_buf *buf, uint32_t value)
{
	pd_put(buf, &value, sizeof(value));
}

static inline void pd_put_u64(struct pd_buf *buf, uint64_t value)
{
	pd_put(buf, &value, sizeof(value));
}

void pd_put_varint(struct pd_buf *buf, uint64_t value); /* LEB128 */
void pd_put_repeated(struct pd_buf *buf, char byte, size_t count);
void pd_put_decimal(struct pd_buf *buf, uint64_t value);
void pd_put_signed(struct pd_buf *buf, int64_t value);
void pd_put_hex(struct pd_buf *buf, uint64_t value);
void pd_put_hex_bytes(struct pd_buf *buf, struct pd_text bytes);
void pd_put_seconds(struct pd_buf *buf, uint64_t nanoseconds); /* with nine decimals */
/* Too slow for the per-sample path. */
void pd_putf(struct pd_buf *buf, const char *format, ...) PD_PRINTF(2);
