/*
 * file: helpers that open files, and read or write them completely. A failure sets errno.
 */
#pragma once

#include "base/buf.h"

#include <sys/stat.h>

/* For a path from a recording: a device or FIFO is never opened (EINVAL). `flags` may be 0. */
int pd_open_regular(const char *path, int flags, struct stat *status);

static inline bool pd_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Appends a regular file. It reads to the end, since /proc and /sys report wrong sizes. */
bool pd_read_file(const char *path, struct pd_buf *contents);
/* An empty file in $TMPDIR that has no name. */
int pd_open_scratch(void);
bool pd_write_all(int fd, const void *bytes, size_t size);

enum {
	PD_PIPE_SIZE = 1 << 20, /* the most that Linux grants any user by default */
};

/* If `fd` is a pipe, enlarges its buffer to that, so that there are fewer transfers. */
void pd_widen_pipe(int fd);
