/*
 * unsampled: notices work that gave no samples, though the kernel reported no loss.
 *
 * A zeroed struct is empty. Feed it in time order, and ask before the counters are closed.
 */
#pragma once

#include "model/tally.h"
#include "record/counters.h"

struct pd_unsampled {
	PD_VEC(struct pd_tally) taken; /* by event; the period only if samples have one */
	uint64_t thread_count;         /* born during the recording */
	struct pd_map starting; /* by pid, the name of each that has mapped nothing since exec */
	bool has_seen_map;
	uint64_t unfollowed_count;
	char *first_unfollowed;
};

static inline void pd_unsampled_note_sample(struct pd_unsampled *unsampled, size_t event,
					    const struct pd_event *layout, struct pd_text sample)
{
	struct pd_tally *taken = PD_SLOT(unsampled->taken, event);

	taken->samples++;
	if (layout->period_at)
		taken->period += PD_LOAD(uint64_t, sample.bytes + layout->period_at);
}

void pd_unsampled_note_exec(struct pd_unsampled *unsampled, int pid, struct pd_text name);
void pd_unsampled_note_map(struct pd_unsampled *unsampled, int pid);
void pd_unsampled_note_exit(struct pd_unsampled *unsampled, const struct pd_counters *counters,
			    int tid);
/* Warns of each cause. If records of threads and mappings were lost, it cannot judge execs. */
void pd_unsampled_say(const struct pd_unsampled *unsampled, const struct pd_counters *counters,
		      bool has_lost_news);
void pd_unsampled_release(struct pd_unsampled *unsampled);
