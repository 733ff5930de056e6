/*
 * successions: looks ahead for pids under which a second program generated code, and so overwrote
 * the perf map of the first. A file is searched to its end, and a pipe as far as it has been
 * written, up to a limit. A zeroed struct is empty.
 */
#pragma once

#include "format/perfdata/order.h"
#include "format/perfdata/recording.h"

struct pd_successions {
	PD_VEC(struct pd_unread) unread;
	struct pd_map last_starts; /* by pid: when the last program with such code started */

	struct pd_source *pipe; /* or any input that is not mapped */
	uint64_t next_search;   /* the offset in it from which a search could find more */
	struct pd_buf retired;  /* the buffer that it had before the last search */
};

/* Remembers where the records start. They are read only if JIT code is mapped. */
void pd_successions_add(struct pd_successions *successions, const struct pd_framer *framer);
/*
 * If the record just announced maps such a first program's code, gives it the id of a lost build.
 * `order` holds the records that have been read but not yet announced.
 */
void pd_successions_mark(struct pd_successions *successions, struct pd_recording *recording,
			 const struct pd_order *order);
void pd_successions_release(struct pd_successions *successions);
