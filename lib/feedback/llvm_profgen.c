/* LLVM's unsymbolized profile: a counted list of ranges, then one of branches. */
#include "feedback/counts.h"

#include <inttypes.h>

enum {
	OUTSIDE = 1 /* how llvm-profgen spells an address in another file */
};

static bool is_listed(const struct pd_run_count *count, bool are_branches)
{
	return (count->kind == PD_COUNT_BRANCH) == are_branches && count->to != PD_ELSEWHERE;
}

static bool write_list(const struct pd_counts *counts, bool are_branches, struct pd_output *output)
{
	size_t length = 0;

	PD_EACH (count, counts->list)
		length += is_listed(count, are_branches);
	pd_putf(&output->buf, "%zu\n", length);
	PD_EACH (count, counts->list) {
		if (is_listed(count, are_branches))
			pd_putf(&output->buf, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n",
				count->from == PD_ELSEWHERE ? OUTSIDE : count->from,
				are_branches ? "->" : "-", count->to, count->times);
		if (!pd_output_drain(output))
			return false;
	}
	return true;
}

bool pd_write_llvm_profgen(struct pd_counts *counts, struct pd_output *output)
{
	PD_EACH (count, counts->list)
		if (count->kind == PD_COUNT_ENTERED_RANGE)
			count->kind = PD_COUNT_RANGE;
	pd_counts_merge(counts);
	return write_list(counts, false, output) && write_list(counts, true, output);
}
