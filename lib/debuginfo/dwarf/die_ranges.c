#include "debuginfo/dwarf/die_ranges.h"

#include "base/radix.h"

enum {
	MAX_OVERLAP = 1024, /* a range that starts under more than this many others is left out */
};

struct pd_die_range {
	uint64_t start, end;
	uint32_t number;
};

struct step {
	uint64_t start;
	uint32_t number; /* plus one, so that PD_NO_DIE takes no more bits than the others */
};

struct sealing {
	/* The ranges that have started, by number. One that has ended stays until it is the
	 * highest. */
	PD_VEC(const struct pd_die_range *) open;
	PD_VEC(struct step) steps;
};

void pd_die_ranges_add(struct pd_die_ranges *ranges, uint64_t start, uint64_t end, uint32_t number)
{
	if (start < end)
		PD_PUSH(ranges->added, (struct pd_die_range){ start, end, number });
}

static const struct pd_die_range *highest(const struct sealing *sealing)
{
	return sealing->open.count ? sealing->open.items[sealing->open.count - 1] : NULL;
}

static void add_step(struct sealing *sealing, uint64_t start)
{
	struct step step = { start, highest(sealing) ? highest(sealing)->number + 1 : 0 };

	if (sealing->steps.count && sealing->steps.items[sealing->steps.count - 1].start == start)
		sealing->steps.count--;
	if (!sealing->steps.count ||
	    sealing->steps.items[sealing->steps.count - 1].number != step.number)
		PD_PUSH(sealing->steps, step);
}

static void close_until(struct sealing *sealing, uint64_t address)
{
	while (highest(sealing) && highest(sealing)->end <= address) {
		uint64_t end = highest(sealing)->end;

		while (highest(sealing) && highest(sealing)->end <= end)
			sealing->open.count--;
		add_step(sealing, end);
	}
}

static void open_range(struct sealing *sealing, const struct pd_die_range *range)
{
	size_t count = sealing->open.count, place = count;

	for (; place && sealing->open.items[place - 1]->number > range->number; place--)
		if (count - place == MAX_OVERLAP)
			return;
	PD_PUSH(sealing->open, range);
	for (; count > place; count--)
		sealing->open.items[count] = sealing->open.items[count - 1];
	sealing->open.items[place] = range;
}

void pd_die_ranges_seal(struct pd_die_ranges *ranges)
{
	struct sealing sealing = { 0 };

	PD_RADIX_SORT(ranges->added);
	PD_EACH (range, ranges->added) {
		close_until(&sealing, range->start);
		open_range(&sealing, range);
		add_step(&sealing, range->start);
	}
	close_until(&sealing, UINT64_MAX);
	free(sealing.open.items);
	pd_die_ranges_release(ranges);
	ranges->starts = PD_SLIM(sealing.steps, start);
	ranges->numbers = PD_SLIM(sealing.steps, number);
	free(sealing.steps.items);
}

uint32_t pd_die_ranges_find(struct pd_die_ranges *ranges, uint64_t address)
{
	size_t started = pd_slim_count_up_to(&ranges->starts, address, &ranges->last_found);

	return started ? pd_die_of_step(ranges, started - 1) : PD_NO_DIE;
}

void pd_die_ranges_release(struct pd_die_ranges *ranges)
{
	free(ranges->added.items);
	pd_slim_release(&ranges->starts);
	pd_slim_release(&ranges->numbers);
	*ranges = (struct pd_die_ranges){ 0 };
}
