/* Each address gets the highest number that covers it, however the ranges overlap. */
#include "debuginfo/dwarf/die_ranges.h"
#include "base/map.h"
#include "check.h"

enum {
	ADDRESSES = 60,
	TRIALS = 3000,
};

static void check_trial(uint64_t trial)
{
	PD_LOCAL(pd_die_ranges) ranges = { 0 };
	uint32_t highest[ADDRESSES] = { 0 }; /* plus one */

	for (uint64_t i = 1; i <= trial % 20; i++) {
		uint64_t noise = pd_hash_u64(i, trial), start = noise % (ADDRESSES / 2);
		uint64_t end = start + (noise >> 8) % (ADDRESSES / 2);
		uint32_t number = (noise >> 16) % 9;

		pd_die_ranges_add(&ranges, start, end, number);
		for (uint64_t address = start; address < end; address++)
			highest[address] = PD_MAX(highest[address], number + 1);
	}
	pd_die_ranges_seal(&ranges);
	for (uint64_t address = 0; address < ADDRESSES; address++)
		CHECK(pd_die_ranges_find(&ranges, address) == highest[address] - 1);
}

int main(void)
{
	for (uint64_t trial = 0; trial < TRIALS; trial++)
		check_trial(trial);
	return 0;
}
