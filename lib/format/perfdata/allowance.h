/*
 * allowance: how much of a mapped recording may stay in memory.
 *
 * It is less once other things crowd memory. Such a run is slow enough not to mind if it has to map
 * some pages twice. Set `needs` and zero the rest.
 */
#pragma once

#include "base/alloc.h"

struct pd_allowance {
	unsigned needs;
	bool is_crowded;
	bool is_frugal; /* debug information has crowded memory, so hardly any page may stay */
	size_t size;    /* in bytes, as far as that depends on walking the file */
	size_t repaging_step; /* bytes that may be taken before all is paged out again; 0: any */
};

/* Call it now and then. It takes a system call. */
void pd_allowance_update(struct pd_allowance *allowance);
