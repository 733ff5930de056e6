/*
 * sites: the place and the unwinding rule at an address of one space, in one load for all but the
 * first time. This cache sits above the places, which are shared between spaces.
 */
#pragma once

#include "resolve/places.h"

struct pd_site {
	uint64_t address;
	uint32_t version;
	uint32_t place;             /* an index, plus one; 0: the slot is free */
	const struct pd_rule *rule; /* NULL until it is asked for, or if there is none */
};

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

static inline struct pd_site *pd_sites_slot(const struct pd_sites *sites,
					    const struct pd_scope *scope, uint64_t address)
{
	uint64_t key = address + ((uint64_t)scope->space->version << 24);

	return &sites->slots[key * UINT64_C(0x9e3779b97f4a7c15) >> sites->shift];
}

static inline bool pd_site_holds(const struct pd_site *site, const struct pd_scope *scope,
				 uint64_t address)
{
	return site->address == address && site->version == scope->space->version && site->place;
}

/* Borrowed until the next look-up. NULL if nothing is mapped there. */
struct pd_place *pd_place_at(struct pd_sites *sites, const struct pd_scope *scope,
			     uint64_t address);

const struct pd_rule *pd_sites_find_rule(struct pd_sites *sites, const struct pd_scope *scope,
					 const struct pd_arch *arch, uint64_t address);

/* NULL if there is none. */
static inline const struct pd_rule *pd_rule_at(struct pd_sites *sites, const struct pd_scope *scope,
					       const struct pd_arch *arch, uint64_t address)
{
	const struct pd_site *site = pd_sites_slot(sites, scope, address);

	if (PD_LIKELY(pd_site_holds(site, scope, address) && site->rule))
		return site->rule;
	return pd_sites_find_rule(sites, scope, arch, address);
}
