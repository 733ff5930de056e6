#include "base/text.h"

#include <ctype.h>

int pd_text_compare(struct pd_text a, struct pd_text b)
{
	size_t shared = PD_MIN(a.length, b.length);
	int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;

	return order ? order : PD_ORDER(a.length, b.length);
}

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

struct pd_text pd_skip_blanks(struct pd_text text)
{
	while (text.length && is_blank(text.bytes[0]))
		text = pd_text_after(text, 1);
	return text;
}

struct pd_text pd_without_blanks(struct pd_text text)
{
	while (text.length && is_blank(text.bytes[text.length - 1]))
		text.length--;
	return pd_skip_blanks(text);
}

struct pd_text pd_take_word(struct pd_text *rest)
{
	*rest = pd_skip_blanks(*rest);
	struct pd_text word = { rest->bytes, 0 };

	while (word.length < rest->length && !is_blank(rest->bytes[word.length]))
		word.length++;
	if (word.length)
		*rest = pd_text_after(*rest, word.length);
	return word;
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

	pd_take_prefix(&text, PD_TEXT("0x"));
	for (size_t i = 0; i < text.length; i++) {
		unsigned digit = pd_hex_digit(text.bytes[i]);

		if (digit > 15 || sum >> 60)
			return false;
		sum = sum << 4 | digit;
	}
	*value = sum;
	return text.length;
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
	bool negative = pd_take_prefix(&digits, PD_TEXT("-"));

	if (!negative)
		pd_take_prefix(&digits, PD_TEXT("+"));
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
