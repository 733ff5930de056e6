#include "feedback/counts.h"

static int compare_counts(const void *left, const void *right)
{
	const struct pd_run_count *a = left, *b = right;

	return PD_ORDER(a->from, b->from) ?: PD_ORDER(a->to, b->to) ?: PD_ORDER(a->kind, b->kind);
}

void pd_counts_merge(struct pd_counts *counts)
{
	struct pd_run_count *kept = counts->list.items;
	size_t count = 0;

	PD_SORT(counts->list, compare_counts);
	PD_EACH (next, counts->list) {
		if (count && !compare_counts(&kept[count - 1], next)) {
			pd_add_times(&kept[count - 1].times, next->times);
			pd_add_times(&kept[count - 1].mispredicted, next->mispredicted);
		} else {
			kept[count++] = *next;
		}
	}
	counts->list.count = count;
}
