#include "format/trace/pointees.h"

#include <arpa/inet.h>

/* As Linux numbers them. */
enum {
	FAMILY_IPV4 = 2,
	FAMILY_IPV6 = 10,
};

void pd_put_hex_pairs(struct pd_buf *out, struct pd_text bytes, char separator)
{
	for (size_t i = 0; i < bytes.length; i++) {
		if (i && separator)
			pd_put_char(out, separator);
		pd_put_hex_bytes(out, (struct pd_text){ bytes.bytes + i, 1 });
	}
}

static bool has(struct pd_text kind, char letter)
{
	return memchr(kind.bytes, letter, kind.length);
}

static void put_ip(struct pd_buf *out, struct pd_cursor *bytes, bool is_v6, bool is_short)
{
	struct pd_text address = pd_take(bytes, is_v6 ? 16 : 4);
	struct in6_addr aligned;
	char text[INET6_ADDRSTRLEN];

	memcpy(&aligned, address.bytes, address.length);
	if (address.length && (is_short || !is_v6)) {
		pd_put_string(out,
			      inet_ntop(is_v6 ? AF_INET6 : AF_INET, &aligned, text, sizeof(text)));
		return;
	}
	for (size_t i = 0; i < address.length; i += 2) {
		pd_put_repeated(out, ':', i > 0);
		pd_put_hex_bytes(out, (struct pd_text){ address.bytes + i, 2 });
	}
}

static void put_socket(struct pd_buf *out, struct pd_text kind, struct pd_cursor *bytes)
{
	unsigned family = pd_take_u16(bytes), port = pd_take_u8(bytes) << 8;
	bool is_v6 = family == FAMILY_IPV6, has_port = has(kind, 'p');

	port |= pd_take_u8(bytes);
	if (!is_v6 && family != FAMILY_IPV4)
		return;
	pd_take(bytes, is_v6 ? sizeof(uint32_t) : 0); /* the flow */
	pd_put_repeated(out, '[', is_v6 && has_port);
	put_ip(out, bytes, is_v6, has(kind, 'c'));
	if (has_port)
		pd_putf(out, "%s:%u", is_v6 ? "]" : "", port);
}

static void put_uuid(struct pd_buf *out, struct pd_text kind, struct pd_cursor *bytes)
{
	static const uint8_t groups[] = { 4, 2, 2, 2, 6 };
	bool is_upper = has(kind, 'B') || has(kind, 'L');

	for (size_t i = 0; i < PD_COUNT(groups); i++) {
		struct pd_text group = pd_take(bytes, groups[i]);
		bool is_reversed = i < 3 && (has(kind, 'l') || has(kind, 'L'));

		pd_put_repeated(out, '-', i > 0);
		for (size_t at = 0; at < group.length; at++)
			pd_putf(out, is_upper ? "%02X" : "%02x",
				(uint8_t)group.bytes[is_reversed ? group.length - 1 - at : at]);
	}
}

bool pd_put_pointee(struct pd_buf *out, struct pd_text kind, struct pd_cursor bytes)
{
	if (pd_text_is_among(kind, PD_TEXT("I4,I6,I6c")))
		put_ip(out, &bytes, has(kind, '6'), has(kind, 'c'));
	else if (pd_text_starts(kind, PD_TEXT("IS")))
		put_socket(out, kind, &bytes);
	else if (pd_text_starts(kind, PD_TEXT("U")))
		put_uuid(out, kind, &bytes);
	else if (pd_text_is_among(kind, PD_TEXT("M,m,MF")))
		pd_put_hex_pairs(out, pd_take(&bytes, 6),
				 has(kind, 'F')   ? '-'
				 : has(kind, 'M') ? ':'
						  : 0);
	else
		return false;
	return !bytes.overrun;
}
