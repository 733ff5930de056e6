/*
 * words: splits a line of perf script into words, keeping the padded width of each.
 */
#pragma once

#include "base/text.h"

struct pd_word {
	struct pd_text text; /* empty at the end of the line */
	size_t width;        /* with the spaces before it */
};

static inline struct pd_word pd_first_word(struct pd_text line)
{
	size_t start = 0, end;

	while (start < line.length && line.bytes[start] == ' ')
		start++;
	for (end = start; end < line.length && line.bytes[end] != ' ';)
		end++;
	return (struct pd_word){ { line.bytes + start, end - start }, end };
}

/* What follows the line's first word and the one space that closes its column. */
static inline struct pd_text pd_after_word(struct pd_text line, struct pd_word word)
{
	return pd_text_after(line, PD_MIN(word.width + 1, line.length));
}

/* perf writes addresses in lower case, with no 0x. */
static inline bool pd_word_is_address(struct pd_word word, uint64_t *address)
{
	*address = 0;
	for (size_t i = 0; i < word.text.length; i++) {
		unsigned digit = pd_hex_digit(word.text.bytes[i]);

		if (digit > 15 || !(word.text.bytes[i] & 0x20))
			return false;
		*address = *address << 4 | digit;
	}
	return word.text.length && word.text.length <= 16;
}

enum {
	PD_ADDRESS_WIDTH = 16,
	PD_IP_WIDTH = 17, /* on a sample's own line, the ip has one more space before it */
};
