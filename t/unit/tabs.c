/* Both ways of finding fields and of judging extras and ranges, and the bit gathering of other
 * processors, against plain loops. */
#include "format/lines/tabs.h"
#include "base/block.h"
#include "base/map.h"
#include "check.h"
#include "format/lines/plain_extras.h"
#include "format/lines/strides.h"

enum {
	LONGEST = 300
};

static void check_finder(size_t (*find)(struct pd_text, struct pd_field_starts *),
			 struct pd_text text)
{
	struct pd_field_starts found;
	size_t length = find(text, &found), count = 1, at = 0;

	for (; at < text.length && text.bytes[at] != '\n'; at++)
		if (text.bytes[at] == '\t' && count < PD_MOST_STARTS)
			CHECK(count < found.count && found.starts[count++] == at + 1);
	CHECK(length == at && found.count == count);
	CHECK(found.starts[0] == 0 && found.starts[count] == length + 1);
}

static size_t plain_length(struct pd_text text)
{
	struct pd_text line = { 0 }, field;

	pd_text_split(&text, '\n', &line);
	for (text = line; pd_text_split(&text, '\t', &field);)
		if (!memchr(field.bytes, '=', field.length) || !memcmp(field.bytes, "regs", 4))
			return 0;
	return line.length;
}

static void check_extras(void)
{
	static const char *const pieces[] = { "\t", "\n", "\tregs", "=", "\tf=", "\tx=", "\t=" };
	char text[LONGEST + PD_SLACK + 8];
	size_t plain = 0;

	for (uint64_t draws = 0; draws < 2000000;) {
		char *at = stpcpy(text, "a=");

		for (size_t padding = 1 + draws % 90; at < text + LONGEST + PD_SLACK;) {
			uint64_t luck = pd_hash_u64(++draws, 0) % (40 * padding);

			at = stpcpy(at, luck < 40 ? pieces[luck < 3 ? luck : 3 + luck % 4] : "x");
		}
		for (size_t length = 0; length <= LONGEST; length++) {
			struct pd_text extras = { text, length };

			CHECK(pd_plain_extras_length(extras) == plain_length(extras));
			CHECK(pd_plain_extras_length_portably(extras) == plain_length(extras));
			plain += plain_length(extras) > 128;
		}
	}
	CHECK(plain > 1000);
}

#ifdef __x86_64__
PD_AVX2 static bool fits_with_avx2(const char *bytes, const struct pd_byte_ranges *ranges)
{
	return pd_fits_with_avx2(bytes, ranges);
}
#endif

/* Each place in turn allows only the digits. */
static void check_ranges(void)
{
	for (size_t at = 0; at < PD_STRIDE; at++) {
		struct pd_byte_ranges ranges = { 0 };
		char bytes[PD_STRIDE] = "\t\x80\xff";

		memset(ranges.limits, INT8_MAX, PD_STRIDE);
		pd_allow_bytes(&ranges, at, '0', '9');
		for (int byte = 0; byte <= UINT8_MAX; byte++) {
			bool is_digit = byte >= '0' && byte <= '9';

			bytes[at] = (char)byte;
			CHECK(pd_fits_by_blocks(bytes, &ranges) == is_digit);
#ifdef __x86_64__
			CHECK(!pd_has_avx2() || fits_with_avx2(bytes, &ranges) == is_digit);
#endif
		}
	}
}

int main(void)
{
	char text[LONGEST + PD_SLACK];
	uint64_t random = 1;

	for (unsigned one_in = 1; one_in < 200; one_in++) {
		for (size_t at = 0; at < sizeof(text); at++) {
			random = random * 6364136223846793005 + 1;
			text[at] = (char)((random >> 40) % one_in ? random >> 32 : '\t');
		}
		for (size_t length = 0; length <= LONGEST; length++) {
			check_finder(pd_find_fields, (struct pd_text){ text, length });
			check_finder(pd_find_fields_portably, (struct pd_text){ text, length });
		}
		pd_block tabs = (pd_block)(PD_BLOCK_AT(text) == '\t');

		for (size_t at = 0; at < PD_BLOCK; at++)
			CHECK((pd_gather_bits(&tabs) >> at & 1) == (text[at] == '\t'));
	}
	check_extras();
	check_ranges();
	return 0;
}
