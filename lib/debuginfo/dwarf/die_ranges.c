#include "debuginfo/dwarf/die_ranges.h"

#include "base/radix.h"

enum {
	MAX_OVERLAP = 1024, /* a range that starts under more than this many others is left out */
};

struct pd_die_range {
	uint64_t start, end;
	uint32_t number;
};

/* It holds up to the start of the next. */
struct __attribute__((packed)) pd_die_step {
	uint64_t start;
	uint32_t number;
};

/* The ranges that have started, by number. One that has ended stays until it is the highest. */
struct open_ranges {
	PD_VEC(const struct pd_die_range *) all;
};

void pd_die_ranges_add(struct pd_die_ranges *ranges, uint64_t start, uint64_t end, uint32_t number)
{
	if (start < end)
		PD_PUSH(ranges->added, (struct pd_die_range){ start, end, number });
}

static const struct pd_die_range *highest(const struct open_ranges *open)
{
	return open->all.count ? open->all.items[open->all.count - 1] : NULL;
}

static void add_step(struct pd_die_ranges *ranges, const struct open_ranges *open, uint64_t start)
{
	struct pd_die_step step = { start, highest(open) ? highest(open)->number : PD_NO_DIE };

	if (ranges->steps.count && ranges->steps.items[ranges->steps.count - 1].start == start)
		ranges->steps.count--;
	if (!ranges->steps.count ||
	    ranges->steps.items[ranges->steps.count - 1].number != step.number)
		PD_PUSH(ranges->steps, step);
}

static void close_until(struct pd_die_ranges *ranges, struct open_ranges *open, uint64_t address)
{
	while (highest(open) && highest(open)->end <= address) {
		uint64_t end = highest(open)->end;

		while (highest(open) && highest(open)->end <= end)
			open->all.count--;
		add_step(ranges, open, end);
	}
}

static void open_range(struct open_ranges *open, const struct pd_die_range *range)
{
	size_t count = open->all.count, place = count;

	for (; place && open->all.items[place - 1]->number > range->number; place--)
		if (count - place == MAX_OVERLAP)
			return;
	PD_PUSH(open->all, range);
	for (; count > place; count--)
		open->all.items[count] = open->all.items[count - 1];
	open->all.items[place] = range;
}

void pd_die_ranges_seal(struct pd_die_ranges *ranges)
{
	struct open_ranges open = { 0 };

	PD_RADIX_SORT(ranges->added);
	PD_EACH (range, ranges->added) {
		close_until(ranges, &open, range->start);
		open_range(&open, range);
		add_step(ranges, &open, range->start);
	}
	close_until(ranges, &open, UINT64_MAX);
	free(open.all.items);
	free(ranges->added.items);
	*ranges = (struct pd_die_ranges){ .steps = ranges->steps };
	PD_TRIM(ranges->steps);
}

uint32_t pd_die_ranges_find(const struct pd_die_ranges *ranges, uint64_t address)
{
	const struct pd_die_step *step = ranges->steps.items;

	if (!ranges->steps.count || address < step->start)
		return PD_NO_DIE;
	for (size_t count = ranges->steps.count; count > 1; count -= count / 2)
		step += step[count / 2].start <= address ? count / 2 : 0;
	return step->number;
}

void pd_die_ranges_release(struct pd_die_ranges *ranges)
{
	free(ranges->added.items);
	free(ranges->steps.items);
	*ranges = (struct pd_die_ranges){ 0 };
}
