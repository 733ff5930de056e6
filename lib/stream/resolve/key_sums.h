/*
 * key_sums: adds up the periods of samples by a 64-bit key, on another thread. A zeroed struct is
 * empty.
 */
#pragma once

#include "base/task.h"
#include "model/tally.h"

enum {
	PD_KEYS_AT_ONCE = 1 << 15 /* so that they are sorted within the CPU's cache */
};

struct pd_keyed_periods {
	struct pd_keyed_period {
		uint64_t key, period;
	} * items;
	size_t count, capacity;
};

struct pd_keyed_tallies {
	struct pd_keyed_tally {
		uint64_t key;
		struct pd_tally tally;
	} * items;
	size_t count, capacity;
};

struct pd_key_sums {
	struct pd_keyed_periods filling;
	size_t least_keys; /* there are at least so many distinct ones */
	struct pd_task task;
	/* The task's. */
	struct pd_keyed_periods handed, spare;
	struct pd_keyed_tallies sums;
};

void pd_key_sums_hand_over(struct pd_key_sums *sums, struct pd_crew *crew);

/* The sums must be known to fit. */
static inline void pd_key_sums_add(struct pd_key_sums *sums, uint64_t key, uint64_t period,
				   struct pd_crew *crew)
{
	PD_PUSH(sums->filling, (struct pd_keyed_period){ key, period });
	if (PD_UNLIKELY(sums->filling.count == PD_KEYS_AT_ONCE))
		pd_key_sums_hand_over(sums, crew);
}

/* Returns the sums in the order of their keys, borrowed until the next call, and starts anew. */
struct pd_keyed_tallies pd_key_sums_take(struct pd_key_sums *sums);
void pd_key_sums_release(struct pd_key_sums *sums);
