#include "stream/resolve/sites.h"

enum {
	/* The table starts small, so that a short input does not pay for clearing it. */
	FEWEST_BITS = 9,
	MOST_BITS = 17,
	GROWTH_BITS = 2,
	MAX_PLACES = 1 << 18,
};

struct pd_site {
	uint64_t address;
	uint32_t version;
	uint32_t place; /* an index, plus one; 0: the slot is free */
};

static struct pd_site *slot_of(const struct pd_sites *sites, const struct pd_scope *scope,
			       uint64_t address)
{
	uint64_t key = address + ((uint64_t)scope->space->version << 24);

	return &sites->slots[key * UINT64_C(0x9e3779b97f4a7c15) >> sites->shift];
}

static void make_table(struct pd_sites *sites, unsigned bits)
{
	free(sites->slots);
	sites->slots = pd_alloc((size_t)1 << bits, sizeof(*sites->slots));
	sites->shift = 64 - bits;
	sites->misses = 0;
}

void pd_sites_start(struct pd_sites *sites, const struct pd_origin *origin)
{
	make_table(sites, FEWEST_BITS);
	pd_places_start(&sites->places, origin);
}

void pd_sites_release(struct pd_sites *sites)
{
	free(sites->slots);
	pd_places_release(&sites->places);
}

static void make_room(struct pd_sites *sites)
{
	unsigned bits = 64 - sites->shift;

	if (sites->places.all.count >= MAX_PLACES) {
		pd_places_clear(&sites->places);
		make_table(sites, bits);
	} else if (bits < MOST_BITS && ++sites->misses >> bits) {
		make_table(sites, bits + GROWTH_BITS);
	}
}

struct pd_place *pd_place_at(struct pd_sites *sites, const struct pd_scope *scope, uint64_t address)
{
	const struct pd_site *site = slot_of(sites, scope, address);

	if (site->address == address && site->version == scope->space->version && site->place)
		return &sites->places.all.items[site->place - 1];
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	if (!mapping)
		return NULL;
	make_room(sites);
	uint32_t index =
		pd_places_find(&sites->places, scope->process, mapping, address, scope->time);
	struct pd_place *place = &sites->places.all.items[index];

	if (!place->is_fleeting)
		*slot_of(sites, scope, address) =
			(struct pd_site){ address, scope->space->version, index + 1 };
	return place;
}
