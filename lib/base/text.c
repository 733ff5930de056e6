#include "base/text.h"

#include <endian.h>

#include <ctype.h>

int pd_text_compare(struct pd_text a, struct pd_text b)
{
	size_t shared = PD_MIN(a.length, b.length);
	int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;

	return order ? order : PD_ORDER(a.length, b.length);
}

static bool add_digit(uint64_t *value, unsigned digit)
{
	return digit < 10 && !__builtin_mul_overflow(*value, 10, value) &&
	       !__builtin_add_overflow(*value, digit, value);
}

bool pd_parse_decimal(struct pd_text text, uint64_t *value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < text.length; i++)
		if (!add_digit(&sum, (unsigned)(text.bytes[i] - '0')))
			return false;
	*value = sum;
	return text.length;
}

bool pd_parse_hex(struct pd_text text, uint64_t *value)
{
	uint64_t sum = 0;

	if (pd_text_starts(text, PD_TEXT("0x")))
		text = pd_text_after(text, 2);
	for (size_t i = 0; i < text.length; i++) {
		unsigned digit = pd_hex_digit(text.bytes[i]);

		if (digit > 15 || sum >> 60)
			return false;
		sum = sum << 4 | digit;
	}
	*value = sum;
	return text.length;
}

/* One to eight lower-case digits, all at once. Sets bits of `wrong` for anything else. */
static inline uint32_t parse_hex_word(const char *digits, size_t length, uint64_t *wrong)
{
	uint64_t text;

	memcpy(&text, digits, sizeof(text));
	text = (le64toh(text) ^ PD_EVERY_BYTE('0')) << 8 * (8 - length);
	/* A letter is now 0x51 to 0x56, and a digit its value. */
	uint64_t letters = text >> 6 & PD_EVERY_BYTE(1);
	uint64_t word = (text ^ letters * 0x50) + letters * 9;

	*wrong |= ((text ^ letters * 0x50) | word) & PD_EVERY_BYTE(0xf0);
	*wrong |= ((word + PD_EVERY_BYTE(6)) >> 4 & PD_EVERY_BYTE(1)) ^ letters;
	word = (word << 4 | word >> 8) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word << 8 | word >> 16) & UINT64_C(0x0000ffff0000ffff);
	return word << 16 | word >> 32;
}

bool pd_parse_hex_with_slack(struct pd_text text, uint64_t *value)
{
	uint64_t wrong = text.length - 1 > 15;

	if (!wrong) {
		size_t high = text.length > 8 ? text.length - 8 : 0;

		*value = parse_hex_word(text.bytes + high, text.length - high, &wrong);
		if (high)
			*value |= (uint64_t)parse_hex_word(text.bytes, high, &wrong) << 32;
	}
	return !wrong || pd_parse_hex(text, value);
}

/* Cuts an exponent, if there is one, off the text and adds it to the scale. */
static bool take_exponent(struct pd_text *text, int *scale)
{
	size_t at = 0;
	uint64_t exponent;

	while (at < text->length && (text->bytes[at] | 0x20) != 'e')
		at++;
	if (at == text->length)
		return true;
	struct pd_text digits = pd_text_after(*text, at + 1);
	bool negative = pd_text_starts(digits, PD_TEXT("-"));

	if (negative || pd_text_starts(digits, PD_TEXT("+")))
		digits = pd_text_after(digits, 1);
	if (!pd_parse_decimal(digits, &exponent) || exponent > 999)
		return false;
	*scale += negative ? -(int)exponent : (int)exponent;
	text->length = at;
	return true;
}

/* Digit by digit, since a double cannot hold a time in nanoseconds. */
bool pd_parse_scaled(struct pd_text text, int scale, uint64_t *value)
{
	if (!take_exponent(&text, &scale) || !text.length || pd_text_is(text, "."))
		return false;
	const char *point = memchr(text.bytes, '.', text.length);
	ptrdiff_t wanted = (point ? point - text.bytes : (ptrdiff_t)text.length) + scale;
	uint64_t sum = 0;
	bool round_up = false;

	for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
		unsigned digit = (unsigned)(*at - '0');

		if (at == point)
			continue;
		if (digit > 9 || (wanted > 0 && !add_digit(&sum, digit)))
			return false;
		round_up |= wanted-- == 0 && digit >= 5;
	}
	for (; wanted > 0; wanted--)
		if (!add_digit(&sum, 0))
			return false;
	return !__builtin_add_overflow(sum, round_up, value);
}

static struct pd_text take_unit(struct pd_text *text)
{
	struct pd_text whole = *text;

	while (text->length && isalpha((unsigned char)text->bytes[text->length - 1]))
		text->length--;
	return pd_text_after(whole, text->length);
}

bool pd_parse_duration(struct pd_text text, uint64_t *nanoseconds)
{
	static const struct {
		char name[4];
		int scale;
		uint64_t factor;
	} units[] = { { "", 9, 1 },  { "ns", 0, 1 }, { "us", 3, 1 },   { "ms", 6, 1 },
		      { "s", 9, 1 }, { "m", 9, 60 }, { "h", 9, 3600 }, { "d", 9, 86400 } };
	struct pd_text unit = take_unit(&text);

	for (size_t i = 0; i < PD_COUNT(units); i++)
		if (pd_text_is(unit, units[i].name))
			return pd_parse_scaled(text, units[i].scale, nanoseconds) &&
			       !__builtin_mul_overflow(*nanoseconds, units[i].factor, nanoseconds);
	return false;
}

bool pd_parse_size(struct pd_text text, uint64_t *bytes)
{
	static const char units[] = "BKMGT";
	struct pd_text unit = take_unit(&text);
	const char *found = unit.length ? strchr(units, toupper(unit.bytes[0])) : units;
	uint64_t thousandths;

	if (unit.length > 1 || !found || !pd_parse_scaled(text, 3, &thousandths) ||
	    __builtin_mul_overflow(thousandths, UINT64_C(1) << 10 * (found - units), &thousandths))
		return false;
	*bytes = thousandths / 1000;
	return true;
}
