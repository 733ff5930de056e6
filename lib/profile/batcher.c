#include "profile/batcher.h"

enum {
	AT_ONCE = 32
};

static void tally_some(const struct pd_batch *batch, size_t first, struct pd_keyset *runs,
		       struct pd_tallies *sums)
{
	const struct pd_batched *entries = batch->entries.items + first;
	size_t count = PD_MIN(batch->entries.count - first, (size_t)AT_ONCE);
	size_t start = first ? entries[-1].end : 0;
	struct pd_text keys[AT_ONCE];
	uint32_t numbers[AT_ONCE];

	for (size_t i = 0; i < count; start = entries[i++].end)
		keys[i] = (struct pd_text){ (const char *)(batch->runs.names.items + start),
					    (entries[i].end - start) * sizeof(pd_name) };
	pd_keyset_add_many(runs, keys, count, numbers);
	PD_SLOT(*sums, runs->keys.count - 1);
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&sums->items[numbers[i]]);
	for (size_t i = 0; i < count; i++)
		pd_tally_add(&sums->items[numbers[i]], entries[i].tally);
}

/* Works on copies, which share no cache line with what the first thread is using. */
static void tally_handed(void *context)
{
	struct pd_batcher *batcher = context;
	struct pd_batch batch = batcher->handed;
	struct pd_keyset runs = *batcher->runs;
	struct pd_tallies sums = *batcher->sums;

	for (size_t first = 0; first < batch.entries.count; first += AT_ONCE)
		tally_some(&batch, first, &runs, &sums);
	*batcher->runs = runs;
	*batcher->sums = sums;
}

static void swap_batches(struct pd_batcher *batcher)
{
	pd_task_await(&batcher->task);
	struct pd_batch spent = batcher->handed;

	spent.entries.count = spent.runs.names.count = 0;
	batcher->handed = batcher->filling;
	batcher->filling = spent;
}

void pd_batcher_hand_over(struct pd_batcher *batcher, struct pd_crew *crew)
{
	swap_batches(batcher);
	pd_task_start(&batcher->task, crew, PD_NEEDED_SOON, tally_handed, batcher);
}

void pd_batcher_finish(struct pd_batcher *batcher)
{
	swap_batches(batcher);
	tally_handed(batcher);
}

static void release_batch(struct pd_batch *batch)
{
	free(batch->runs.names.items);
	free(batch->entries.items);
}

void pd_batcher_release(struct pd_batcher *batcher)
{
	pd_task_await(&batcher->task);
	release_batch(&batcher->filling);
	release_batch(&batcher->handed);
}
