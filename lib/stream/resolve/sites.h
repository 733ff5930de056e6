/*
 * sites: the place at an address of one space, in one load for all but the first time.
 *
 * This cache sits above the places, which are shared between spaces.
 */
#pragma once

#include "stream/resolve/places.h"

struct pd_sites {
	struct pd_site *slots;
	unsigned shift; /* of a hash, to make it an index */
	size_t misses;
	struct pd_places places;
};

/* Where and when addresses are looked up. */
struct pd_scope {
	const struct pd_space *space;
	const struct pd_process *process;
	uint64_t time;
};

/* Call it before each input. */
void pd_sites_start(struct pd_sites *sites, const struct pd_origin *origin);
void pd_sites_release(struct pd_sites *sites);

/* Borrowed until the next look-up. NULL if nothing is mapped there. */
struct pd_place *pd_place_at(struct pd_sites *sites, const struct pd_scope *scope,
			     uint64_t address);
