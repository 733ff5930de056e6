#include "base/escape.h"

#include "base/utf8.h"

static bool is_special(unsigned char byte, enum pd_escape style)
{
	return byte < ' ' || byte == 0x7f || (byte == '\\' && style >= PD_ESCAPE_FIELD) ||
	       (byte == ';' && style >= PD_ESCAPE_ITEM);
}

static bool reads_as_none(struct pd_text text, enum pd_escape style)
{
	return style >= PD_ESCAPE_FIELD && pd_text_is(text, "-");
}

bool pd_needs_escapes(struct pd_text text, enum pd_escape style)
{
	for (size_t i = 0; i < text.length; i++)
		if (is_special(text.bytes[i], style))
			return true;
	return reads_as_none(text, style) || pd_clean_length(text) < text.length;
}

static void put_in_hex(struct pd_buf *buf, struct pd_text bytes)
{
	for (size_t i = 0; i < bytes.length; i++) {
		pd_put_text(buf, PD_TEXT("\\x"));
		pd_put_hex_bytes(buf, (struct pd_text){ bytes.bytes + i, 1 });
	}
}

void pd_put_escaped(struct pd_buf *buf, struct pd_text text, enum pd_escape style)
{
	bool is_dash = reads_as_none(text, style);

	while (text.length) {
		struct pd_character next = pd_take_character(&text);
		char byte = next.text.bytes[0];

		if (next.text.length > 1)
			pd_put_text(buf, next.text);
		else if (next.is_valid && !is_dash && !is_special(byte, style))
			pd_put_char(buf, byte);
		else if (byte == '\t' || byte == '\n' || byte == '\\')
			pd_put_string(buf, byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\\\");
		else
			put_in_hex(buf, next.text);
	}
}

void pd_put_with_strays_escaped(struct pd_buf *buf, struct pd_text escaped)
{
	for (bool has_lone_backslash = false; escaped.length;) {
		struct pd_character next = pd_take_character(&escaped);

		if (next.is_valid) {
			pd_put_text(buf, next.text);
		} else {
			/* It stood for itself, and must not pair with the escape's. */
			pd_put_repeated(buf, '\\', has_lone_backslash);
			put_in_hex(buf, next.text);
		}
		has_lone_backslash = next.code == '\\' && !has_lone_backslash;
	}
}

void pd_put_unescaped(struct pd_buf *buf, struct pd_text text)
{
	for (size_t i = 0; i < text.length; i++) {
		const char *at = text.bytes + i;
		size_t left = text.length - i;
		char kind = *at == '\\' && left > 1 ? at[1] : '\0';

		if (kind == 't' || kind == 'n' || kind == '\\') {
			pd_put_char(buf, kind == 't' ? '\t' : kind == 'n' ? '\n' : '\\');
			i++;
		} else if (kind == 'x' && left > 3 &&
			   (pd_hex_digit(at[2]) | pd_hex_digit(at[3])) < 16) {
			pd_put_char(buf, (char)(pd_hex_digit(at[2]) << 4 | pd_hex_digit(at[3])));
			i += 3;
		} else {
			pd_put_char(buf, *at);
		}
	}
}

void pd_put_readable(struct pd_buf *out, struct pd_text text)
{
	while (text.length) {
		struct pd_character next = pd_take_character(&text);

		if (next.code == 0xfffe || next.code == 0xffff)
			put_in_hex(out, next.text);
		else
			pd_put_escaped(out, next.text, PD_ESCAPE_MESSAGE);
	}
}
