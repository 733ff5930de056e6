#include "model/value.h"

#include <ctype.h>
#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a pd_number must hold every 64-bit integer");

/* An exponent must have its sign, or an address such as 401e10 would pass. */
static bool is_fraction(struct pd_text text)
{
	for (size_t i = 0; i < text.length; i++) {
		bool is_sign = text.bytes[i] == '+' || text.bytes[i] == '-';

		if (is_sign != (i && (text.bytes[i - 1] | 0x20) == 'e') ||
		    !(is_sign || isdigit((uint8_t)text.bytes[i]) || strchr(".eE", text.bytes[i])))
			return false;
	}
	return text.length;
}

bool pd_parse_number(struct pd_text text, pd_number *number)
{
	bool is_negative = pd_text_starts(text, PD_TEXT("-"));
	char digits[64] = "", *end;
	uint64_t whole;

	text = pd_text_after(text, is_negative);
	if (pd_text_starts(text, PD_TEXT("0x")) ? pd_parse_hex(text, &whole)
						: pd_parse_decimal(text, &whole)) {
		*number = is_negative ? -(pd_number)whole : whole;
		return true;
	}
	if (text.length >= sizeof(digits) || !is_fraction(text))
		return false;
	memcpy(digits, text.bytes, text.length);
	*number = strtold(digits, &end) * (is_negative ? -1 : 1);
	return end == digits + text.length;
}

bool pd_value_number(struct pd_value value, pd_number *number)
{
	if (value.holding == PD_HOLDS_SPELLING) {
		if (value.type != PD_TYPE_ADDRESS)
			return value.type != PD_TYPE_TEXT &&
			       pd_parse_number(pd_value_spelling(value), number);
		if (!pd_parse_hex(pd_value_spelling(value), &value.number))
			return false;
	} else if (value.holding != PD_HOLDS_UNSIGNED && value.holding != PD_HOLDS_SIGNED) {
		return false;
	}
	*number =
		value.holding == PD_HOLDS_SIGNED ? (pd_number)(int64_t)value.number : value.number;
	return true;
}

const char *pd_type_name(enum pd_type type)
{
	static const char *const names[] = {
		[PD_TYPE_UNDECLARED] = "text", [PD_TYPE_TEXT] = "text", [PD_TYPE_NUMBER] = "number",
		[PD_TYPE_ADDRESS] = "address", [PD_TYPE_TIME] = "time", [PD_TYPE_LIST] = "list"
	};

	return names[type];
}

void pd_put_value(struct pd_buf *out, const struct pd_names *names, struct pd_value value)
{
	if (value.holding == PD_HOLDS_NAME)
		pd_put_with_slack(out, pd_name_field(names, value.number));
	else if (value.holding == PD_HOLDS_FRAMES)
		pd_put_stack_list(out, names, pd_value_frames(value), value.list);
	else if (value.holding == PD_HOLDS_SIGNED)
		pd_put_signed(out, (int64_t)value.number);
	else if (value.holding == PD_HOLDS_SPELLING && value.length)
		pd_put_text(out, pd_value_spelling(value));
	else if (value.holding != PD_HOLDS_UNSIGNED)
		pd_put_char(out, '-');
	else if (value.type == PD_TYPE_ADDRESS)
		pd_put_hex(out, value.number);
	else if (value.type == PD_TYPE_TIME)
		pd_put_seconds(out, value.number);
	else
		pd_put_decimal(out, value.number);
}
