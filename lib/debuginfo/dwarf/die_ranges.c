#include "debuginfo/dwarf/die_ranges.h"

enum {
	/* No more ranges than this are tried for one address. */
	MAX_OVERLAP = 1024,
};

struct pd_die_range {
	uint64_t start, end;
	uint32_t number;
	uint32_t outer; /* the last range before it that covers `start`, plus one; or 0 */
};

void pd_die_ranges_add_one(struct pd_die_ranges *ranges, uint64_t start, uint64_t end,
			   uint32_t number)
{
	if (start >= PD_LOWEST_ADDRESS && start < end)
		PD_PUSH(ranges->all, (struct pd_die_range){ start, end, number, 0 });
}

bool pd_die_ranges_add(struct pd_die_ranges *ranges, Dwarf_Die *die, uint32_t number)
{
	size_t before = ranges->all.count;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		pd_die_ranges_add_one(ranges, start, end, number);
	return ranges->all.count > before;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct pd_die_range *a = left, *b = right;

	return a->start != b->start ? PD_ORDER(a->start, b->start) : PD_ORDER(a->number, b->number);
}

void pd_die_ranges_seal(struct pd_die_ranges *ranges)
{
	struct pd_die_range *all = ranges->all.items;

	PD_SORT(ranges->all, compare_ranges);
	for (uint32_t i = 0; i < ranges->all.count; i++) {
		uint32_t outer = i;

		while (outer && all[outer - 1].end <= all[i].start)
			outer = all[outer - 1].outer;
		all[i].outer = outer;
	}
}

uint32_t pd_die_ranges_find(const struct pd_die_ranges *ranges, uint64_t address)
{
	const struct pd_die_range *all = ranges->all.items;
	size_t after = 0, end = ranges->all.count;
	uint32_t found = PD_NO_DIE;

	while (after < end) {
		size_t middle = after + (end - after) / 2;

		if (all[middle].start <= address)
			after = middle + 1;
		else
			end = middle;
	}
	for (unsigned tried = 0; after && tried < MAX_OVERLAP; tried++) {
		const struct pd_die_range *range = &all[after - 1];

		if (address < range->end && (found == PD_NO_DIE || range->number > found))
			found = range->number;
		after = range->outer;
	}
	return found;
}

void pd_die_ranges_release(struct pd_die_ranges *ranges)
{
	free(ranges->all.items);
	*ranges = (struct pd_die_ranges){ 0 };
}
