#include "base/json.h"

#include "base/escape.h"
#include "base/utf8.h"

static size_t plain_length(struct pd_text text)
{
	size_t length = 0;

	while (length < text.length && text.bytes[length] >= ' ' && text.bytes[length] <= '~' &&
	       text.bytes[length] != '"' && text.bytes[length] != '\\')
		length++;
	return length;
}

void pd_put_json_string(struct pd_buf *buf, struct pd_text text)
{
	size_t plain = plain_length(text);

	pd_put_char(buf, '"');
	pd_put(buf, text.bytes, plain);
	for (text = pd_text_after(text, plain); text.length;) {
		struct pd_character next = pd_take_character(&text);

		if (!next.is_valid || next.code < ' ' || next.code == 0x7f) {
			pd_put_string(buf, next.is_valid ? "\\u00" : "\\\\x");
			pd_put_hex_bytes(buf, next.text);
			continue;
		}
		if (next.code == '"' || next.code == '\\')
			pd_put_char(buf, '\\');
		pd_put_text(buf, next.text);
	}
	pd_put_char(buf, '"');
}

void pd_put_json_field(struct pd_buf *buf, struct pd_text field)
{
	PD_LOCAL(pd_buf) text = { 0 };

	if (pd_text_is(field, "-")) {
		pd_put_string(buf, "null");
		return;
	}
	if (field.length && memchr(field.bytes, '\\', field.length)) {
		pd_put_unescaped(&text, field);
		field = pd_buf_text(&text);
	}
	pd_put_json_string(buf, field);
}
