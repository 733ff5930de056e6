#include "stream/resolve/key_sums.h"

#include "base/radix.h"

/* Sorts the periods that were handed over, and merges them with the sums so far. */
static void add_handed(void *context)
{
	struct pd_key_sums *all = context;
	struct pd_keyed_periods added = all->handed;
	struct pd_keyed_tallies old = all->sums, merged = all->spare;
	size_t from = 0;

	PD_RADIX_SORT(added);
	PD_RESERVE(merged, old.count + added.count);
	merged.count = 0;
	for (size_t i = 0; i < added.count;) {
		struct pd_keyed_tally sum = { .key = added.items[i].key };

		while (from < old.count && old.items[from].key < sum.key)
			merged.items[merged.count++] = old.items[from++];
		if (from < old.count && old.items[from].key == sum.key)
			sum = old.items[from++];
		for (; i < added.count && added.items[i].key == sum.key; i++)
			pd_tally_add(&sum.tally, (struct pd_tally){ 1, added.items[i].period });
		merged.items[merged.count++] = sum;
	}
	while (from < old.count)
		merged.items[merged.count++] = old.items[from++];
	added.count = 0;
	all->handed = added;
	all->sums = merged;
	all->spare = old;
}

void pd_key_sums_hand_over(struct pd_key_sums *sums, struct pd_crew *crew)
{
	struct pd_keyed_periods full = sums->filling;

	pd_task_await(&sums->task);
	sums->least_keys = sums->sums.count;
	sums->filling = sums->handed;
	sums->handed = full;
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
