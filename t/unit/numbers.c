/* The fast conversions against the C library and the plain parser. */
#include "base/buf.h"
#include "base/short_numbers.h"
#include "check.h"

#include <inttypes.h>

static void check_formats(uint64_t value)
{
	PD_LOCAL(pd_buf) ours = { 0 };
	PD_AUTO_FREE char *expected =
		pd_format("%" PRIu64 " %" PRId64 " %" PRIx64 " %" PRIu64 ".%09" PRIu64, value,
			  (int64_t)value, value, value / PD_NANOSECONDS, value % PD_NANOSECONDS);

	pd_put_decimal(&ours, value);
	pd_put_char(&ours, ' ');
	pd_put_signed(&ours, (int64_t)value);
	pd_put_char(&ours, ' ');
	pd_put_hex(&ours, value);
	pd_put_char(&ours, ' ');
	pd_put_seconds(&ours, value);
	CHECK(!strcmp(pd_buf_string(&ours), expected));
}

static void check_hex_with_any_byte(size_t length, size_t at)
{
	char digits[PD_SLACK] = "9f0a1b2c3d4e5678a";

	for (int byte = 0; byte < 256; byte++) {
		uint64_t fast = 0, plain = 0;

		digits[at] = (char)byte;
		bool is_number = pd_parse_hex((struct pd_text){ digits, length }, &plain);

		CHECK(pd_parse_hex_with_slack((struct pd_text){ digits, length }, &fast) ==
		      is_number);
		CHECK(!is_number || fast == plain);
	}
}

int main(void)
{
	for (uint64_t power = 1, i = 0; i < 20; i++, power *= 10) {
		check_formats(power - 1);
		check_formats(power);
	}
	for (uint64_t value = 0; value < 2000; value++)
		check_formats(value);
	for (uint64_t i = 0, value = 1; i < 100000; i++, value = value * 6364136223846793005 + 1)
		check_formats(value >> i % 64);
	for (size_t length = 0; length <= 17; length++)
		for (size_t at = 0; at <= length; at++)
			check_hex_with_any_byte(length, at);
	return 0;
}
