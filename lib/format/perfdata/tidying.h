/*
 * tidying: keeps a raw reader's memory flat, by giving back the pages of its mapped files.
 */
#pragma once

#include "format/perfdata/raw_reader.h"

/* Call it when the strand has been read up to its `next_tidying`. */
void pd_tidy_pages(struct pd_raw_reader *raw, struct pd_strand *strand);
/* Call it before each stretch is gathered. */
void pd_forget_spent_stretches(struct pd_raw_reader *raw);

/* Of what has been walked. Pages that are just being given back do not count. */
static inline uint64_t pd_size_in_memory(const struct pd_raw_reader *raw,
					 const struct pd_source *source)
{
	return source->offset - source->forgotten + pd_pager_backlog(&raw->pager);
}
