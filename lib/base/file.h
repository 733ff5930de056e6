/*
 * file: the few ways in which files are opened, read and written whole. A failure sets errno.
 */
#pragma once

#include "base/buf.h"

#include <sys/stat.h>

/* For a path from a recording: a device or FIFO is never opened (EINVAL). `flags` may be 0. */
int pd_open_regular(const char *path, int flags, struct stat *status);
/* Appends a regular file, going by its end and not its size, which /proc and /sys misstate. */
bool pd_read_file(const char *path, struct pd_buf *contents);
/* An empty file in $TMPDIR that has no name. */
int pd_open_scratch(void);
bool pd_write_all(int fd, const void *bytes, size_t size);
/* Fewer, larger transfers, if `fd` is a pipe. */
void pd_widen_pipe(int fd);
