#include "format/perfdata/tidying.h"

enum {
	TIDYING_STEP = 2 << 20,
	MOST_REPAGINGS = 64,      /* in a round, so that a long one takes no quadratic time */
	LEAST_GATHERED = 1 << 20, /* between two searches for the first record that waits */
	FORGETTING_DIVISOR = 6,   /* pages go back in steps of this fraction of the allowance */
};

/* No record waits below this in the strand's mapped file. */
static const char *passed_in(const struct pd_raw_reader *raw, const struct pd_strand *strand)
{
	const struct pd_source *source = strand->framer.source;
	struct pd_text used = { source->mapping.bytes,
				source->window.bytes - source->mapping.bytes };

	return pd_order_lowest_in(&raw->order, used);
}

/* A fault can map the pages before it again, back to the start of a huge page. */
static size_t with_neighbours(size_t offset)
{
	return offset - PD_MIN(offset, PD_HUGE_PAGE);
}

/* What waits is mapped again as it is taken, and must then go again. */
static void set_repaging(struct pd_raw_reader *raw, const struct pd_source *source, size_t walked)
{
	size_t start = with_neighbours(source->forgotten), size = walked - start;

	raw->order.repaging.range = (struct pd_text){ source->mapping.bytes + start, size };
	raw->order.repaging.step = PD_MAX(raw->allowance.repaging_step, size / MOST_REPAGINGS);
}

void pd_tidy_pages(struct pd_raw_reader *raw, struct pd_strand *strand)
{
	struct pd_source *source = strand->framer.source;

	strand->next_tidying =
		source->offset +
		(raw->allowance.is_frugal ? raw->allowance.repaging_step : TIDYING_STEP) +
		raw->order.heap.count * sizeof(struct pd_ordered_run);
	if (!source->mapping.bytes || !pd_source_check_unchanged(source, false))
		return;
	if (!raw->holds_stretch)
		pd_source_forget(source, passed_in(raw, strand), &raw->pager);
	size_t walked = source->window.bytes - source->mapping.bytes;

	pd_allowance_update(&raw->allowance);
	if (raw->allowance.repaging_step)
		set_repaging(raw, source, walked);
	/* Much of a large round will not be needed for a while. */
	if (raw->allowance.is_frugal)
		pd_source_page_out(source, with_neighbours(strand->tidied), walked, NULL);
	else
		pd_source_page_out(source,
				   PD_MAX(source->forgotten + raw->allowance.size, strand->tidied),
				   walked, &raw->pager);
	strand->tidied = walked;
	if (pd_pager_backlog(&raw->pager) && pd_size_in_memory(raw, source) > raw->allowance.size)
		pd_pager_finish(&raw->pager);
}

/* The stretch before this one is still in use, so pages are given back one stretch late. */
void pd_forget_spent_stretches(struct pd_raw_reader *raw)
{
	/* Giving pages back interrupts other threads, so it waits longer if there are any. */
	size_t step = pd_crew_size(raw->crew) > 1
			      ? raw->allowance.size / FORGETTING_DIVISOR / raw->strands.count
			      : 0;

	if (raw->gathered <
	    LEAST_GATHERED + raw->strands.count * raw->order.heap.count * sizeof(struct pd_next))
		return;
	raw->gathered = 0;
	PD_EACH (strand, raw->strands) {
		struct pd_source *source = strand->framer.source;

		if (!source->mapping.bytes)
			continue;
		if (strand->passed > source->forgotten + step)
			pd_source_forget(source, source->mapping.bytes + strand->passed,
					 &raw->pager);
		strand->passed = passed_in(raw, strand) - source->mapping.bytes;
	}
}
