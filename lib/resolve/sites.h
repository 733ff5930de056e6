/*
 * sites: the path and symbol at an address of one space, in one load for all but the first time.
 *
 * This cache sits above the places, which are shared between spaces. A site is borrowed until the
 * next look-up.
 */
#pragma once

#include "resolve/places.h"

struct pd_site {
	uint64_t address;
	uint32_t version;
	pd_name path;   /* PD_UNKNOWN if nothing is mapped there */
	pd_name symbol; /* PD_NONE if only the path was asked for */
	uint32_t place : 30;
	bool is_mapped : 1;
	bool is_sound : 1; /* named from a checked file: there is nothing to warn of */
};
_Static_assert(sizeof(struct pd_site) == 24, "sites must stay small to stay in the CPU's cache");

struct pd_sites {
	struct pd_site *slots;
	unsigned shift; /* of a hash, to make it an index */
	size_t misses;
	struct pd_site uncached;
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

const struct pd_site *pd_sites_fill(struct pd_sites *sites, const struct pd_scope *scope,
				    uint64_t address, bool named);

static inline struct pd_site *pd_sites_slot(const struct pd_sites *sites, uint32_t version,
					    uint64_t address)
{
	uint64_t key = address + ((uint64_t)version << 24);

	return &sites->slots[key * UINT64_C(0x9e3779b97f4a7c15) >> sites->shift];
}

/* Unless `named`, it opens no file. */
static inline const struct pd_site *pd_site_at(struct pd_sites *sites, const struct pd_scope *scope,
					       uint64_t address, bool named)
{
	uint32_t version = scope->space->version;
	const struct pd_site *site = pd_sites_slot(sites, version, address);

	if (PD_LIKELY(site->address == address && site->version == version &&
		      (named ? site->symbol : site->path)))
		return site;
	return pd_sites_fill(sites, scope, address, named);
}

/* Of a site that is mapped and named. */
static inline struct pd_place *pd_site_place(struct pd_sites *sites, const struct pd_site *site)
{
	return &sites->places.all.items[site->place];
}
