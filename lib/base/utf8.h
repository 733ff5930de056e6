/*
 * utf8: decodes the characters of recorded text, which may be any bytes. The C library's decoder is
 * not used, because it depends on the locale.
 */
#pragma once

#include "base/text.h"

struct pd_character {
	struct pd_text text; /* one byte, if it is not valid */
	uint32_t code;
	bool is_valid;
};

/* `rest` must not be empty. */
static inline struct pd_character pd_take_character(struct pd_text *rest)
{
	static const uint32_t least_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)rest->bytes;
	struct pd_character next = { { rest->bytes, 1 }, bytes[0], bytes[0] < 0x80 };

	if (PD_UNLIKELY(bytes[0] >= 0xc0 && bytes[0] < 0xf8)) {
		size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4, have = 1;
		uint32_t code = bytes[0] & 0x7fU >> length;

		while (have < PD_MIN(length, rest->length) && bytes[have] >> 6 == 2)
			code = code << 6 | (bytes[have++] & 0x3f);
		if (have == length && code >= least_of_length[length] && code <= 0x10ffff &&
		    (code < 0xd800 || code > 0xdfff))
			next = (struct pd_character){ { rest->bytes, length }, code, true };
	}
	*rest = pd_text_after(*rest, next.text.length);
	return next;
}

/* The length of the longest prefix that is valid UTF-8 with no NUL. */
size_t pd_clean_length(struct pd_text text);
