/*
 * file_watch: makes it safe to read a mapped file that someone may overwrite or cut short.
 *
 * Nothing that was read from the mapping may be believed until a later check has passed. A read
 * past the new end raises SIGBUS, which the program's handler passes to pd_absorb_bus_error.
 */
#pragma once

#include "base/text.h"

#include <sys/stat.h>

/* Empty on failure. The caller unmaps it. */
struct pd_text pd_map_watched(int fd, uint64_t size);
/* Puts a copy in place of a part that its reader trusts to stay as it is. */
void pd_pin_mapped_part(struct pd_text mapping, int fd, uint64_t offset, uint64_t size);
/* If the address lies in a watched mapping, gives it zeros. Safe in a signal handler. */
bool pd_absorb_bus_error(void *address);

/* A copy of `fd` to check by, or -1 if descriptors are running short. */
int pd_spare_descriptor(int fd);

enum pd_file_change {
	PD_UNCHANGED,
	PD_MAY_HAVE_CHANGED, /* only ctime has moved, as after rename or cp -p */
	PD_CHANGED,
};

/* Goes by `path` if `fd` is negative. Brings `status` up to date. */
enum pd_file_change pd_check_for_change(int fd, const char *path, struct stat *status);
