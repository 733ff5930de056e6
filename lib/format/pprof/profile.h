/*
 * profile: samples summed by event, thread and stack, in the shape that pprof stores them.
 *
 * The caller owns the struct; all zeros is empty. An id is a key's number plus one, and 0 is none.
 */
#pragma once

#include "base/diag.h"
#include "model/record.h"

enum {
	PD_PROFILE_MAX_EVENTS = 1024, /* pprof gives every row two values for every event */
};

struct pd_pprof_profile_event {
	pd_name name;
	uint64_t samples, period;
};

/* One function at one address. */
struct pd_pprof_profile_location {
	uint64_t ip;
	pd_name symbol, path, srcline;
	uint32_t inlined_into; /* a location's id */
};

struct pd_pprof_profile_row {
	uint32_t event; /* its place in `events` */
	pd_name comm;
	int32_t pid, tid;
	uint32_t locations[]; /* ids, root first */
};

struct pd_pprof_profile_sum {
	uint64_t samples, period;
};

struct pd_pprof_profile {
	PD_VEC(struct pd_pprof_profile_event) events; /* in the order of their first samples */
	struct pd_keyset locations, rows;
	PD_VEC(struct pd_pprof_profile_sum) sums; /* of each row */

	PD_VEC(uint32_t) event_ids; /* by name */
	struct pd_pprof_profile_recent *recent;
	struct pd_buf key;
	bool has_time;
	uint64_t first_time, last_time; /* in the input being read */
	uint64_t earlier_duration;
};

/* Takes records of every kind. */
bool pd_pprof_profile_add(struct pd_pprof_profile *profile, const struct pd_record *record,
			  struct pd_diag *diag);
/* From first sample to last, summed over the inputs. */
uint64_t pd_pprof_profile_duration(const struct pd_pprof_profile *profile);
void pd_pprof_profile_release(struct pd_pprof_profile *profile);
