/*
 * sites: what pprof says of each location: its mapping, its address and the functions there.
 *
 * Their source lines can be looked up later, by address and while the samples are being
 * compressed. A zeroed struct is empty.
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
	uint32_t count;   /* of its frames, and then of its functions; 0 if no stack has it */
	uint32_t place;   /* as `places` has kept it, plus one; or 0 */
	size_t first;     /* among those */
	int16_t distance; /* from that place */
	bool has_functions;
	bool has_added_calls; /* all but the first function were not in the stack */
};

struct pd_pprof_sites {
	PD_VEC(struct pd_pprof_site) all;
	PD_VEC(uint32_t) site_regions; /* apart, so as to stay in the cache */
	PD_VEC(struct pd_pprof_region) regions;
	PD_VEC(struct pd_frame) frames;           /* for each site, as the stack had them */
	PD_VEC(struct pd_source_frame) functions; /* for each site, outermost first */
	bool has_inlined_frames;                  /* in the stacks themselves */

	struct pd_keyset region_keys;
	struct pd_places *places;
	bool are_turns_sorted;
	PD_VEC(struct pd_pprof_turn {
		uint64_t address;
		uint32_t number;
		uint32_t count; /* of sites, from that number on */
	}) unsourced;
};

/* `mapping` may be NULL. */
uint32_t pd_pprof_region_of(struct pd_pprof_sites *sites, pd_name path,
			    const struct pd_mapping *mapping);
/*
 * `frames` are those at the address, and the last has the line `last_line`. `places` has just found
 * the address, or is NULL.
 */
void pd_pprof_site_set(struct pd_pprof_sites *sites, uint32_t number, uint32_t region,
		       uint64_t address, struct pd_frames frames, pd_name last_line,
		       struct pd_places *places);
/* Gives one site its functions, unless it has them. It need not have a number yet. */
void pd_pprof_site_find_source(struct pd_pprof_sites *sites, struct pd_pprof_site *site,
			       uint32_t region);
/* Adds sites after all others. Those since `pd_pprof_sites_start_turn` are looked up together. */
void pd_pprof_sites_start_turn(struct pd_pprof_sites *sites, uint64_t address);
void pd_pprof_sites_append(struct pd_pprof_sites *sites, struct pd_pprof_site site,
			   uint32_t region);
/* Fills `functions`. Call it until it returns false, while the places still exist. */
bool pd_pprof_sites_find_some_sources(struct pd_pprof_sites *sites);
void pd_pprof_sites_release(struct pd_pprof_sites *sites);
