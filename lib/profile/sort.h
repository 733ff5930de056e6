/*
 * sort: sorts sequences ("runs") of names. It is faster than qsort when many share a prefix.
 */
#pragma once

#include "base/task.h"
#include "profile/groups.h"

/* Each column of a run is one name, except that one column may be a list of any length. */
struct pd_run_order {
	size_t list_column; /* SIZE_MAX if there is none */
	size_t columns_after_list;
	/* A token is twice a name, plus one if the list goes on. It may be called on two threads.
	 */
	int (*compare)(const void *context, size_t column, uint32_t a_token, uint32_t b_token);
	const void *context;
};

/* Writes the members' values to `values` in sorted order. It leaves `members` in any order. */
void pd_sort_runs(struct pd_group_member *members, uint32_t count, const struct pd_run_order *order,
		  uint32_t *values, struct pd_crew *crew);
