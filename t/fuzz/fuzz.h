/*
 * fuzz: what a libFuzzer target needs. Include this once.
 */
#pragma once

#include "base/file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void pd_out_of_memory(void)
{
	abort();
}

/* The path of a regular file that holds these bytes, until the next call. */
static inline const char *fuzz_file(const void *bytes, size_t size)
{
	static int fd = -1;
	static char path[32];

	pd_close_at(&fd);
	fd = memfd_create("input", 0);
	if (fd < 0 || !pd_write_all(fd, bytes, size))
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return path;
}
