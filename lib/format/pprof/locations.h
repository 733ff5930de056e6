/*
 * locations: numbers the frames of stacks as pprof tells them apart. All zeros is empty.
 *
 * An id is a key's number plus one, and 0 is none.
 */
#pragma once

#include "model/record.h"

/* One function at one address. */
struct pd_pprof_frame {
	uint64_t ip;
	pd_name symbol, path, srcline;
	uint32_t inlined_into; /* a location's id */
};

struct pd_pprof_locations {
	struct pd_keyset all;
	struct pd_recent_pprof_frame *recent;
};

/* A profile's frame numbering: the id of the innermost location at each address. */
uint32_t *pd_write_pprof_locations(void *context, const struct pd_record *record, uint32_t *out);
void pd_pprof_locations_release(struct pd_pprof_locations *locations);
