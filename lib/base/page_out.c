#include "base/page_out.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	LEAST_PART = 4 << 20,    /* as each one interrupts the other CPUs */
	FAULT_AROUND = 64 << 10, /* what the kernel maps at one fault */
};

struct range {
	const char *start, *end;
	size_t part_size;
};

static const char *page_of(const char *byte)
{
	return byte - (uintptr_t)byte % getpagesize();
}

static void page_out_part(void *context, size_t number)
{
	const struct range *range = context;
	const char *first = range->start + number * range->part_size;
	const char *start = page_of(first);
	const char *end = page_of(first + PD_MIN(range->part_size, (size_t)(range->end - first)));

	if (end > start)
		madvise((char *)start, end - start, MADV_DONTNEED);
}

void pd_page_out(const char *start, const char *end, struct pd_crew *crew)
{
	if (start >= end)
		return;
	size_t size = end - start;
	size_t parts = PD_MAX(PD_MIN(size / LEAST_PART, (size_t)pd_crew_size(crew)), (size_t)1);

	pd_do_parts(crew, parts, page_out_part,
		    &(struct range){ start, end, pd_count_parts(size, parts) });
}

/* MADV_POPULATE_READ is slower, as it goes on to look up each page. */
void pd_page_in(struct pd_text bytes)
{
	for (size_t at = 0; at < bytes.length; at += FAULT_AROUND)
		(void)*(const volatile char *)(bytes.bytes + at);
}
