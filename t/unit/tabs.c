/* Both ways of finding fields, and the bit gathering of other processors, against plain loops. */
#include "format/lines/tabs.h"
#include "base/block.h"
#include "check.h"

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
	return 0;
}
