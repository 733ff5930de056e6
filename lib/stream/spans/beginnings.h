/*
 * beginnings: the samples that are waiting for their span's end. Each is in three lists, so that
 * any of them can be found and removed in constant time. A zeroed struct is empty.
 */
#pragma once

#include "base/map.h"
#include "model/kept_sample.h"

enum pd_beginning_list {
	PD_OF_KEY,
	PD_OF_THREAD, /* calls of probed functions, which lie on one stack */
	PD_OF_ALL,
	PD_BEGINNING_LISTS,
};

struct pd_beginning {
	struct pd_beginning *older[PD_BEGINNING_LISTS], *newer[PD_BEGINNING_LISTS];
	uint64_t keys[PD_OF_ALL]; /* 0: not in that list */
	struct pd_kept_sample kept;
	/* For the caller's use. */
	pd_name call;
	uint64_t number;        /* of a system call */
	uint64_t stack_pointer; /* of a function; 0 if not recorded */
	bool is_timed;          /* other events of this system call already time it */
	bool was_passed_over;   /* a return was assumed to belong to a later call */
};

struct pd_beginnings {
	struct pd_map newest[PD_OF_ALL];
	struct pd_beginning *oldest_of_all, *newest_of_all;
	/* The last added, if `newest` lacks it. Most calls end before another begins. */
	struct pd_beginning *unmapped;
	size_t bytes; /* the memory that they use */
	PD_VEC(struct pd_beginning *) spare;
};

/* NULL if there is none. The key is not 0. */
static inline struct pd_beginning *pd_newest_beginning(const struct pd_beginnings *all,
						       enum pd_beginning_list list, uint64_t key)
{
	if (all->unmapped && all->unmapped->keys[list] == key)
		return all->unmapped;
	return pd_map_pointer(&all->newest[list], key);
}

struct pd_beginning *pd_beginnings_add(struct pd_beginnings *all, const struct pd_record *record,
				       uint64_t key, uint64_t thread_key, struct pd_names *names);
/* It can still be read until another is added or removed. */
void pd_beginnings_remove(struct pd_beginnings *all, struct pd_beginning *beginning);
void pd_beginnings_release(struct pd_beginnings *all);
