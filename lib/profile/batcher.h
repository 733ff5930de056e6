/*
 * batcher: counts sequences of names ("runs"), such as stacks, when there are too many to fit the
 * CPU cache.
 *
 * They are looked up in batches, on a second thread. Set `runs` and `sums` and zero the rest. Those
 * two are borrowed, and nothing else may touch them until pd_batcher_finish returns.
 */
#pragma once

#include "base/task.h"
#include "model/tally.h"
#include "profile/keys.h"

/* A PD_VEC that can be passed to a function. */
struct pd_tallies {
	struct pd_tally *items;
	size_t count, capacity;
};

struct pd_batch {
	struct pd_run_buffer runs; /* end to end */
	PD_VEC(struct pd_batched {
		size_t end;
		struct pd_tally tally;
	}) entries;
};

struct pd_batcher {
	struct pd_keyset *runs;
	struct pd_tallies *sums; /* by the number of the run */
	struct pd_batch filling, handed;
	struct pd_task task;
};

void pd_batcher_hand_over(struct pd_batcher *batcher, struct pd_crew *crew);
void pd_batcher_finish(struct pd_batcher *batcher);
void pd_batcher_release(struct pd_batcher *batcher);

enum {
	PD_BATCH_RUNS = 1 << 14,
	PD_BATCH_NAMES = 1 << 18,
};

/* Counts the run that has just been appended to `filling.runs`. */
static inline void pd_batcher_add(struct pd_batcher *batcher, struct pd_tally tally,
				  struct pd_crew *crew)
{
	struct pd_batch *batch = &batcher->filling;

	PD_PUSH(batch->entries, (struct pd_batched){ batch->runs.names.count, tally });
	if (PD_UNLIKELY(batch->entries.count == PD_BATCH_RUNS ||
			batch->runs.names.count >= PD_BATCH_NAMES))
		pd_batcher_hand_over(batcher, crew);
}
