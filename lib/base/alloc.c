#include "base/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static void *checked(void *memory)
{
	if (!memory)
		pd_out_of_memory();
	return memory;
}

void *pd_alloc(size_t count, size_t size)
{
	return checked(calloc(PD_MAX(count, 1), size));
}

void *pd_alloc_apart(size_t size)
{
	enum {
		LINE_PAIR = 128 /* CPUs fetch lines in twos */
	};
	size += -size % LINE_PAIR;
	return memset(checked(aligned_alloc(LINE_PAIR, size)), 0, size);
}

void *pd_resize(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, PD_MAX(count, 1), size));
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

void *pd_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	*capacity = PD_MAX(wanted, *capacity + *capacity / 2 + 4);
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
