/*
 * reach: finds the very file that a thread has mapped, even one that has been deleted or replaced,
 * or that lies in another mount namespace. It is told by its build-id, or else by its inode.
 */
#pragma once

#include "format/perfdata/sideband.h"

/* A descriptor for it, or -1. */
int pd_reach_open(int tid, const struct pd_mmap_fields *map);
/* When the inode's contents last changed, in nanoseconds; 0 if it is out of reach. */
uint64_t pd_reach_change_time(int tid, const struct pd_mmap_fields *map);
