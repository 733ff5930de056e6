/*
 * summary: what each input holds, in a few lines of a key, a tab and a value.
 *
 * All zeros, with `names` set, is ready.
 */
#pragma once

#include "base/map.h"
#include "model/record.h"

struct pd_summary {
	struct pd_names *names;
	bool is_open, is_whole;
	PD_VEC(struct pd_event_summary) events;
	struct pd_map event_places; /* by name, plus one */
	struct pd_map pids, tids, build_id_paths;
	uint64_t first_time, last_time; /* of samples; both 0 if none had one */
	uint64_t with_stacks, with_copies, resolved;
};

/* The samples have to come with PD_NEED_FRAMES. */
void pd_summary_put(struct pd_summary *summary, struct pd_buf *out, const struct pd_record *record);
void pd_summary_finish(struct pd_summary *summary, struct pd_buf *out);
void pd_summary_release(struct pd_summary *summary);
