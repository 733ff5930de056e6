/*
 * locations: numbers stack addresses as pprof locations, and looks up the source of each the first
 * time it is seen. A zeroed struct is empty.
 *
 * An id is an index plus one, and 0 means none.
 */
#pragma once

#include "base/keyset.h"
#include "model/places.h"

struct pd_pprof_region {
	uint64_t start, end, offset; /* all 0 if the input does not say where the file was mapped */
	pd_name path;
	struct pd_build_id build_id;
	bool has_lines;
};

struct pd_pprof_site {
	uint64_t address; /* a caller's lies in its call, if its region has addresses */
	uint32_t count;
	size_t first;         /* among `functions` */
	bool has_added_calls; /* all but the first function were not in the stack */
};

/* A hash table that grows up to a limit, and is then emptied. */
struct pd_recent_pprof_frames {
	struct pd_recent_pprof_frame *slots;
	size_t count;
	unsigned bits;
};

struct pd_pprof_locations {
	PD_VEC(struct pd_pprof_site) sites; /* by location; `count` is 0 if no stack has it */
	PD_VEC(struct pd_pprof_region) regions;
	PD_VEC(struct pd_source_frame) functions; /* for each site, outermost first */
	PD_VEC(uint32_t) site_regions; /* by location, apart so as to stay in the cache */
	bool has_inlined_frames;       /* in the stacks themselves */

	struct pd_keyset frame_keys, region_keys;
	/* Callers are few and hot, so they have a table of their own. */
	struct pd_recent_pprof_frames callers, others;
	uint32_t first_context, last_context; /* of this input */
};

/* Call it before each input. */
void pd_pprof_locations_start(struct pd_pprof_locations *locations);
/*
 * Writes the ids of the locations in the sample's stack, touching at most a word for each frame and
 * one more, and returns the end. They are packed as in pprof, but with all bytes in reverse order,
 * and padded with zeros. `region` is set to that of the innermost.
 */
uint32_t *pd_write_pprof_locations(struct pd_pprof_locations *locations,
				   const struct pd_record *record, uint32_t *out, uint32_t *region);
/* The same, but it changes nothing, and returns NULL if it would have to. */
uint32_t *pd_recall_pprof_locations(struct pd_pprof_locations *locations,
				    const struct pd_record *record, uint32_t *out,
				    uint32_t *region);
void pd_pprof_locations_release(struct pd_pprof_locations *locations);
