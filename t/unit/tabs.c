/* Both ways of finding fields, and the bit gathering of other processors, against plain loops. */
#include "format/lines/tabs.h"
#include "base/block.h"
#include "check.h"

enum {
	LONGEST = 300
};

static void check_finder(size_t (*find)(struct pd_text, uint32_t *), struct pd_text line)
{
	uint32_t starts[PD_ROOM_FOR_STARTS];
	size_t found = find(line, starts), count = 1;

	for (size_t at = 0; at < line.length && count < PD_MOST_STARTS; at++)
		if (line.bytes[at] == '\t')
			CHECK(count < found && starts[count++] == at + 1);
	CHECK(PD_MIN(found, (size_t)PD_MOST_STARTS) == count);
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
