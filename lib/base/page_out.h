/*
 * page_out: lets pages of a mapped file leave memory, and brings them in. They are always readable.
 */
#pragma once

#include "base/task.h"
#include "base/text.h"

void pd_page_out(const char *start, const char *end);
/* A CPU ignores a prefetch from a page that is not in yet. */
void pd_page_in(struct pd_text bytes);

/* Pages out one range at a time, while its caller goes on. Set `crew` and zero the rest. */
struct pd_pager {
	struct pd_crew *crew;
	struct pd_task task;
	const char *start, *end;
};

/* It waits for the range before. A short range, or any with no pager, is paged out at once. */
void pd_page_out_later(struct pd_pager *pager, const char *start, const char *end);
/* Call it before the file is unmapped, as other memory may then take its place. */
void pd_pager_finish(struct pd_pager *pager);

/* The bytes of a range that no thread has been free for yet. */
static inline size_t pd_pager_backlog(const struct pd_pager *pager)
{
	return pd_task_is_queued(&pager->task) ? pager->end - pager->start : 0;
}
