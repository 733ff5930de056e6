/*
 * locations: numbers stack addresses as pprof locations. A zeroed struct is empty.
 *
 * An id is an index plus one, and 0 means none.
 */
#pragma once

#include "format/pprof/areas.h"

/* A hash table that grows up to a limit, and is then emptied. */
struct pd_recent_pprof_frames {
	struct pd_recent_pprof_frame *slots;
	size_t count;
	unsigned bits;
};

struct pd_pprof_locations {
	struct pd_pprof_sites sites; /* by location */
	struct pd_pprof_areas areas;
	struct pd_keyset frame_keys;
	/* Callers are few and hot, so they have a table of their own. */
	struct pd_recent_pprof_frames callers, others;
	uint32_t first_context, last_context; /* of this input */
	bool sources_can_wait;                /* for the end; in this input */
};

/* Call it before each input. */
void pd_pprof_locations_start(struct pd_pprof_locations *locations, bool sources_can_wait);
/*
 * Writes a hit, and then the ids of the stack's other locations, or of all if the hit is 0. The ids
 * are packed as in pprof, but with all bytes in reverse order, and padded with zeros. It touches at
 * most a word for each frame and two more, and returns the end. `region` is set to that of the
 * innermost.
 */
uint32_t *pd_write_pprof_locations(struct pd_pprof_locations *locations,
				   const struct pd_record *record, uint32_t *out, uint32_t *region);
/* The same, but it changes nothing, and returns NULL if it would have to. */
uint32_t *pd_recall_pprof_locations(struct pd_pprof_locations *locations,
				    const struct pd_record *record, uint32_t *out,
				    uint32_t *region);
/* A frame's number, for the `numbers` of a record in a lane. */
struct pd_frame_number pd_recall_pprof_location(const struct pd_pprof_locations *locations,
						const struct pd_record *record,
						const struct pd_frame *frame, bool is_caller);
/* After the last sample: frees all but the sites and the areas. */
void pd_pprof_locations_stop_numbering(struct pd_pprof_locations *locations);
void pd_pprof_locations_release(struct pd_pprof_locations *locations);
