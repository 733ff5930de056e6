#include "base/page_out.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	LEAST_TASK = 1 << 20,    /* bytes that are worth waking a thread for */
	FAULT_AROUND = 64 << 10, /* what the kernel maps at one fault */
};

static const char *page_of(const char *byte)
{
	return byte - (uintptr_t)byte % getpagesize();
}

void pd_page_out(const char *start, const char *end)
{
	start = page_of(start);
	end = page_of(end);
	if (end > start)
		madvise((char *)start, end - start, MADV_DONTNEED);
}

/* MADV_POPULATE_READ is slower, as it goes on to look up each page. */
void pd_page_in(struct pd_text bytes)
{
	for (size_t at = 0; at < bytes.length; at += FAULT_AROUND)
		(void)*(const volatile char *)(bytes.bytes + at);
}

static void page_out_range(void *context)
{
	const struct pd_pager *pager = context;

	pd_page_out(pager->start, pager->end);
}

void pd_page_out_later(struct pd_pager *pager, const char *start, const char *end)
{
	if (!pager || end - start < LEAST_TASK)
		return pd_page_out(start, end);
	pd_pager_finish(pager);
	pager->start = start;
	pager->end = end;
	pd_task_start(&pager->task, pager->crew, PD_NEEDED_NOW, page_out_range, pager);
}

void pd_pager_finish(struct pd_pager *pager)
{
	pd_task_await(&pager->task);
}
