#include "model/shown.h"

#include "base/escape.h"
#include "base/utf8.h"

void pd_put_readable(struct pd_buf *out, struct pd_text text)
{
	while (text.length) {
		struct pd_character next = pd_take_character(&text);

		if (next.is_valid && next.code != 0xfffe && next.code != 0xffff) {
			pd_put_escaped(out, next.text, PD_ESCAPE_MESSAGE);
			continue;
		}
		for (size_t i = 0; i < next.text.length; i++) {
			pd_put_string(out, "\\x");
			pd_put_hex_bytes(out, (struct pd_text){ next.text.bytes + i, 1 });
		}
	}
}
