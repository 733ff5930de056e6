/*
 * sort: sorts sequences ("runs") of names. It is faster than qsort when many share a prefix.
 */
#pragma once

#include "base/names.h"
#include "base/task.h"

/* Each column of a run is one name, except that one column may be a list of any length. */
struct pd_run_order {
	size_t list_column; /* SIZE_MAX if there is none */
	size_t columns_after_list;
	/* A token is twice a name, plus one if the list goes on. */
	int (*compare)(const void *context, size_t column, uint32_t a_token, uint32_t b_token);
	const void *context;
};

/*
 * Returns the indexes of the runs in sorted order, which the caller frees. The runs are given as
 * bytes, as a keyset holds them. No list may be empty. Equal runs keep their order.
 */
uint32_t *pd_sort_runs(const struct pd_text *runs, uint32_t count, const struct pd_run_order *order,
		       struct pd_crew *crew);
