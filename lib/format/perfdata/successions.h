/*
 * successions: looks ahead in a file for pids under which a second program generated code, and so
 * wrote over the perf map of the first. All zeros is empty.
 */
#pragma once

#include "format/perfdata/framer.h"
#include "format/perfdata/recording.h"

struct pd_successions {
	PD_VEC(struct pd_unread) unread;
	struct pd_map last_starts; /* by pid: when the last program with such code started */
};

/* Remembers where the records start. They are read only if there is a question. */
void pd_successions_add(struct pd_successions *successions, const struct pd_framer *framer);
/* If the record just announced maps such a first program's code, gives it the id of a lost build.
 */
void pd_successions_mark(struct pd_successions *successions, struct pd_recording *recording);
void pd_successions_release(struct pd_successions *successions);
