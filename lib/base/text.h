/*
 * text: a borrowed string that need not end in a NUL, and parsers for numbers.
 */
#pragma once

#include "base/alloc.h"

struct pd_text {
	const char *bytes;
	size_t length;
};

#define PD_TEXT(literal) ((struct pd_text){ "" literal, sizeof(literal) - 1 })
#define PD_TEXT_ARGS(text) (int)(text).length, (text).length ? (text).bytes : "" /* for %.*s */
#define PD_EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define PD_NANOSECONDS UINT64_C(1000000000) /* in a second */

static inline struct pd_text pd_text_of(const char *string)
{
	return (struct pd_text){ string, strlen(string) };
}

/* The text in a fixed field: up to its first NUL, or all of it. */
static inline struct pd_text pd_text_within(const void *field, size_t size)
{
	return (struct pd_text){ field, strnlen(field, size) };
}

/* An empty text may have no bytes, and C does not let even 0 be added to NULL. */
static inline struct pd_text pd_text_after(struct pd_text text, size_t skipped)
{
	return (struct pd_text){ skipped ? text.bytes + skipped : text.bytes,
				 text.length - skipped };
}

static inline bool pd_text_starts(struct pd_text text, struct pd_text prefix)
{
	return text.length >= prefix.length &&
	       (!prefix.length || !memcmp(text.bytes, prefix.bytes, prefix.length));
}

/* Removes the prefix. Returns false, leaving the text unchanged, if it does not start with it. */
static inline bool pd_take_prefix(struct pd_text *text, struct pd_text prefix)
{
	if (!pd_text_starts(*text, prefix))
		return false;
	*text = pd_text_after(*text, prefix.length);
	return true;
}

static inline bool pd_text_equal(struct pd_text a, struct pd_text b)
{
	return a.length == b.length && pd_text_starts(a, b);
}

static inline bool pd_text_is(struct pd_text text, const char *string)
{
	return pd_text_equal(text, pd_text_of(string));
}

static inline bool pd_text_ends(struct pd_text text, struct pd_text suffix)
{
	return text.length >= suffix.length &&
	       pd_text_equal(pd_text_after(text, text.length - suffix.length), suffix);
}

/* Takes the next item off `rest`. False once the last, which may be empty, has been taken. */
static inline bool pd_text_split(struct pd_text *rest, char separator, struct pd_text *item)
{
	if (!rest->bytes)
		return false;
	const char *end = memchr(rest->bytes, separator, rest->length);

	*item = (struct pd_text){ rest->bytes, end ? (size_t)(end - rest->bytes) : rest->length };
	*rest = end ? pd_text_after(*rest, item->length + 1) : (struct pd_text){ 0 };
	return true;
}

static inline struct pd_text pd_without_byte_order_mark(struct pd_text text)
{
	return pd_text_after(text, pd_text_starts(text, PD_TEXT("\xef\xbb\xbf")) ? 3 : 0);
}

/* Whether it is one of the items of a comma-separated list. */
static inline bool pd_text_is_among(struct pd_text text, struct pd_text list)
{
	for (struct pd_text item; pd_text_split(&list, ',', &item);)
		if (pd_text_equal(item, text))
			return true;
	return false;
}

static inline struct pd_text pd_without_spaces(struct pd_text text)
{
	while (text.length && text.bytes[0] == ' ')
		text = pd_text_after(text, 1);
	while (text.length && text.bytes[text.length - 1] == ' ')
		text.length--;
	return text;
}

/* Blanks are spaces and tabs. */
struct pd_text pd_skip_blanks(struct pd_text text);
struct pd_text pd_without_blanks(struct pd_text text); /* at either end */
/* Takes the next blank-separated word. It is empty at the end. */
struct pd_text pd_take_word(struct pd_text *rest);

int pd_text_compare(struct pd_text a, struct pd_text b); /* by bytes */

/* Each is false unless the whole text is one number that fits. */
bool pd_parse_decimal(struct pd_text text, uint64_t *value);
bool pd_parse_hex(struct pd_text text, uint64_t *value); /* 0x is optional */
/* Parses a number as awk prints it (12.5, 6e+09), multiplies it by 10^scale and rounds it. */
bool pd_parse_scaled(struct pd_text text, int scale, uint64_t *value);
/* A number with ns, us, ms, s, m, h or d; seconds if bare. */
bool pd_parse_duration(struct pd_text text, uint64_t *nanoseconds);
/* A number with B, K, M, G or T, in powers of 1024; bytes if bare. */
bool pd_parse_size(struct pd_text text, uint64_t *bytes);

/* The digit's value, or more than 15. */
static inline unsigned pd_hex_digit(char digit)
{
	unsigned decimal = (unsigned char)digit - (unsigned)'0';
	unsigned letter = ((unsigned char)digit | 0x20U) - 'a';

	return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}
