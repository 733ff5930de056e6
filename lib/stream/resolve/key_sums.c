#include "stream/resolve/key_sums.h"

#include "base/radix.h"

/* Leaves only the periods whose keys have no sum yet. Returns how many keys those are. */
static size_t add_to_known(struct pd_keyed_tallies sums, struct pd_keyed_period *periods,
			   size_t *count)
{
	size_t at = 0, left = 0, new_keys = 0;

	for (size_t i = 0; i < *count; i++) {
		struct pd_keyed_period added = periods[i];

		while (at < sums.count && sums.items[at].key < added.key)
			at++;
		if (at < sums.count && sums.items[at].key == added.key) {
			pd_tally_add(&sums.items[at].tally, (struct pd_tally){ 1, added.period });
			continue;
		}
		new_keys += !left || periods[left - 1].key != added.key;
		periods[left++] = added;
	}
	*count = left;
	return new_keys;
}

/* Sorts the periods that were handed over, and merges them into the sums, from the end. */
static void add_handed(void *context)
{
	struct pd_key_sums *all = context;
	size_t left = all->handed.count, from = all->sums.count;

	PD_RESERVE(all->spare, left);
	struct pd_keyed_period *added =
		pd_radix_sort_between(all->handed.items, all->spare.items, left, sizeof(*added));
	size_t to = from + add_to_known(all->sums, added, &left);

	PD_RESERVE(all->sums, to);
	all->sums.count = to;
	all->handed.count = 0;
	for (struct pd_keyed_tally *sums = all->sums.items; left;) {
		struct pd_keyed_tally sum = { .key = added[left - 1].key };

		while (from && sums[from - 1].key > sum.key)
			sums[--to] = sums[--from];
		while (left && added[left - 1].key == sum.key)
			pd_tally_add(&sum.tally, (struct pd_tally){ 1, added[--left].period });
		sums[--to] = sum;
	}
}

void pd_key_sums_hand_over(struct pd_key_sums *sums, struct pd_crew *crew)
{
	struct pd_keyed_periods full = sums->filling;

	pd_task_await(&sums->task);
	sums->least_keys = sums->sums.count;
	sums->filling = sums->handed;
	sums->handed = full;
	PD_RESERVE(sums->filling, full.count);
	pd_task_start(&sums->task, crew, PD_NEEDED_NOW, add_handed, sums);
}

struct pd_keyed_tallies pd_key_sums_take(struct pd_key_sums *sums)
{
	pd_key_sums_hand_over(sums, NULL);
	struct pd_keyed_tallies taken = sums->sums;

	sums->sums.count = sums->least_keys = 0;
	return taken;
}

void pd_key_sums_release(struct pd_key_sums *sums)
{
	pd_task_await(&sums->task);
	free(sums->filling.items);
	free(sums->handed.items);
	free(sums->sums.items);
	free(sums->spare.items);
}
