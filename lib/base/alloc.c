#include "base/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	LINE_PAIR = 128,        /* CPUs fetch lines in twos */
	MALLOC_OVERHEAD = 1024, /* at most */
};

static void *checked(void *memory)
{
	if (!memory)
		pd_out_of_memory();
	return memory;
}

void *pd_advise_huge_pages(void *memory, size_t size)
{
	if (size >= PD_HUGE_PAGE) {
		size_t skew = (uintptr_t)memory % getpagesize();

		madvise((char *)memory - skew, skew + size, MADV_HUGEPAGE);
	}
	return memory;
}

void *pd_alloc(size_t count, size_t size)
{
	return pd_advise_huge_pages(checked(calloc(PD_MAX(count, 1), size)), count * size);
}

/* malloc would write its header in the first huge page, which is then no longer one. */
static void *aligned(size_t size)
{
	size_t alignment = size >= PD_HUGE_PAGE ? PD_HUGE_PAGE : LINE_PAIR;
	void *memory = NULL;

	return pd_advise_huge_pages(
		checked(posix_memalign(&memory, alignment, size) ? NULL : memory), size);
}

void *pd_alloc_apart(size_t size)
{
	size += -size % LINE_PAIR;
	return memset(aligned(size), 0, size);
}

void *pd_resize(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (!old && !__builtin_mul_overflow(count, size, &bytes) && bytes >= PD_HUGE_PAGE)
		return aligned(bytes);
	return pd_advise_huge_pages(checked(reallocarray(old, PD_MAX(count, 1), size)),
				    count * size);
}

char *pd_format(const char *format, ...)
{
	char *text;
	va_list arguments;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : text);
}

/* Rounds a size up to one that malloc maps as whole huge pages, which the kernel then aligns. */
static size_t in_huge_pages(size_t size)
{
	return size + -(size + MALLOC_OVERHEAD) % PD_HUGE_PAGE;
}

void *pd_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	size_t usual = *capacity + *capacity / 2 + 4;

	/* Much of what is reserved at once may stay unused, and huge pages would take it all. */
	if (wanted > usual)
		return checked(reallocarray(items, *capacity = wanted, size));
	*capacity = usual * size < PD_HUGE_PAGE ? usual : in_huge_pages(usual * size) / size;
	return pd_resize(items, *capacity, size);
}

void pd_free_at(void *pointer_address)
{
	void *pointer;

	memcpy(&pointer, pointer_address, sizeof(pointer));
	free(pointer);
}

void pd_close_at(const int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	errno = saved;
}
