#include "base/build_id.h"

#include <stdio.h>

struct pd_build_id pd_build_id_of(const void *bytes, size_t length)
{
	struct pd_build_id id = { .length = PD_MIN(length, PD_BUILD_ID_MAX) };

	memcpy(id.bytes, bytes, id.length);
	return id;
}

bool pd_build_id_parse(struct pd_text hex, struct pd_build_id *id)
{
	*id = (struct pd_build_id){ 0 };
	if (!hex.length || hex.length % 2)
		return false;
	for (size_t i = 0; i < hex.length; i += 2) {
		unsigned high = pd_hex_digit(hex.bytes[i]), low = pd_hex_digit(hex.bytes[i + 1]);

		if ((high | low) > 15)
			return false;
		if (id->length < PD_BUILD_ID_MAX)
			id->bytes[id->length++] = high << 4 | low;
	}
	return true;
}

struct pd_build_id_hex pd_build_id_hex(const struct pd_build_id *id)
{
	struct pd_build_id_hex hex = { "" };

	for (size_t i = 0; i < id->length; i++)
		snprintf(hex.text + 2 * i, 3, "%02x", id->bytes[i]);
	return hex;
}
