#include "base/pipe_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
	HUGE_PAGE = 2 << 20,
	MAPPED = 2 * HUGE_PAGE, /* so that an aligned one lies within */
	LEAST_ROOM = 64 << 10,
};

static char *page_in(char *mapping)
{
	return mapping + -(uintptr_t)mapping % HUGE_PAGE;
}

/* What the pipe still holds of it stays as it is. */
static void unmap(char *mapping)
{
	if (mapping)
		munmap(mapping, MAPPED);
}

/* Touching its start brings in its end only if it is one page. */
static bool make_huge(char *page)
{
	size_t small = getpagesize();
	unsigned char has_end = 0;

	madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
	*(volatile char *)page = 0;
	return !mincore(page + HUGE_PAGE - small, small, &has_end) && has_end & 1;
}

static bool make_room(struct pd_pipe_pages *pages)
{
	if (pages->has_failed || (pages->mapping && HUGE_PAGE - pages->used >= LEAST_ROOM))
		return !pages->has_failed;
	/*
	 * The reader is usually done with the page before last. Freed here and now, it comes
	 * straight back while it is still in the CPU's cache.
	 */
	unmap(pages->last_mapping);
	char *mapping =
		mmap(NULL, MAPPED, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*pages = (struct pd_pipe_pages){ .mapping = mapping == MAP_FAILED ? NULL : mapping,
					 .last_mapping = pages->mapping };
	pages->has_failed = !pages->mapping || !make_huge(page_in(mapping));
	return !pages->has_failed;
}

struct pd_buf pd_pipe_pages_lend(struct pd_pipe_pages *pages)
{
	if (!make_room(pages))
		return (struct pd_buf){ 0 };
	return (struct pd_buf){ .bytes = page_in(pages->mapping) + pages->used,
				.capacity = HUGE_PAGE - pages->used,
				.is_borrowed = true };
}

/* Of the bytes that follow the used ones. */
static size_t splice_next(struct pd_pipe_pages *pages, int pipe, size_t length)
{
	size_t given = 0;

	while (given < length && !pages->has_failed) {
		struct iovec rest = { page_in(pages->mapping) + pages->used + given,
				      length - given };
		ssize_t taken = TEMP_FAILURE_RETRY(vmsplice(pipe, &rest, 1, 0));

		pages->has_failed = taken <= 0;
		given += PD_MAX(taken, (ssize_t)0);
	}
	pages->used += given;
	return given;
}

size_t pd_pipe_pages_give(struct pd_pipe_pages *pages, int pipe, struct pd_text text)
{
	size_t given = 0;

	if (pages->mapping && text.bytes == page_in(pages->mapping) + pages->used)
		return splice_next(pages, pipe, text.length);
	while (given < text.length && make_room(pages)) {
		size_t length = PD_MIN(text.length - given, HUGE_PAGE - pages->used);

		memcpy(page_in(pages->mapping) + pages->used, text.bytes + given, length);
		given += splice_next(pages, pipe, length);
	}
	return given;
}

void pd_pipe_pages_release(struct pd_pipe_pages *pages)
{
	unmap(pages->mapping);
	unmap(pages->last_mapping);
}
