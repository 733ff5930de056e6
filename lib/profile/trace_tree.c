#include "profile/trace_tree.h"

#include "profile/sort.h"

/* Any order will do that keeps a trace next to those that continue it. */
static int compare_tokens(const void *context, size_t column, uint32_t a, uint32_t b)
{
	(void)context;
	(void)column;
	return PD_ORDER(a, b);
}

static uint32_t *sorted_numbers(const struct pd_profile *profile, uint32_t count)
{
	PD_AUTO_FREE struct pd_group_member *members = pd_alloc(count, sizeof(*members));
	uint32_t *numbers = pd_alloc(count, sizeof(*numbers));

	for (uint32_t number = 0; number < count; number++) {
		struct pd_run trace = pd_run_at(&profile->traces, number);

		members[number] = (struct pd_group_member){ trace.names, trace.count, 0, number };
	}
	pd_sort_runs(members, count, &(struct pd_run_order){ .compare = compare_tokens }, numbers,
		     profile->crew);
	return numbers;
}

struct pd_trace_tree pd_trace_tree_of(const struct pd_profile *profile)
{
	uint32_t count = profile->trace_tallies.count;
	PD_AUTO_FREE uint32_t *numbers = sorted_numbers(profile, count);
	struct pd_sorted_trace *traces = pd_alloc(count + 1, sizeof(*traces));
	struct pd_run last = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		struct pd_run trace = pd_run_at(&profile->traces, numbers[i]);

		if (i + PD_RUNS_AHEAD < count)
			pd_prefetch_runs(&profile->traces, &profile->trace_tallies,
					 numbers[i + PD_RUNS_AHEAD / 2],
					 numbers[i + PD_RUNS_AHEAD]);
		traces[i].names = trace.names;
		traces[i].count = trace.count;
		traces[i].shared = pd_count_shared(last, trace);
		traces[i + 1].period_before =
			traces[i].period_before + profile->trace_tallies.items[numbers[i]].period;
		last = trace;
	}
	for (uint32_t i = count; i--;) {
		uint32_t next = i + 1;

		while (traces[i].shared && traces[next].shared >= traces[i].shared)
			next = traces[next].next_lower;
		traces[i].next_lower = next;
	}
	return (struct pd_trace_tree){ traces, count };
}
