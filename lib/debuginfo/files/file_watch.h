/*
 * file_watch: makes it safe to read a mapped file that someone may overwrite or truncate.
 *
 * Do not trust what was read from the mapping until a later check has passed. A read past the new
 * end raises SIGBUS, which the program's handler passes to pd_absorb_bus_error.
 */
#pragma once

#include "base/text.h"

#include <sys/stat.h>

/* Empty on failure. The caller unmaps it. */
struct pd_text pd_map_watched(int fd, uint64_t size);
/* Replaces a part of the mapping with a private copy, for readers that assume it cannot change. */
void pd_pin_mapped_part(struct pd_text mapping, int fd, uint64_t offset, uint64_t size);
/* If the address is in a watched mapping, makes it read as zeros. Safe in a signal handler. */
bool pd_absorb_bus_error(void *address);

/* A duplicate of `fd` to use for checks, or -1 if descriptors are running short. */
int pd_spare_descriptor(int fd);

enum pd_file_change {
	PD_UNCHANGED,
	PD_MAY_HAVE_CHANGED, /* only ctime has moved, as after rename or cp -p */
	PD_CHANGED,
};

/* Uses `path` if `fd` is negative. Updates `status`. */
enum pd_file_change pd_check_for_change(int fd, const char *path, struct stat *status);
