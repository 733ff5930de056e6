#include "resolve/sites.h"

enum {
	/* The table starts small, so that a short input does not pay for clearing it. */
	FEWEST_BITS = 9,
	MOST_BITS = 17,
	GROWTH_BITS = 2,
	MAX_PLACES = 1 << 18,
};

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

const struct pd_site *pd_sites_fill(struct pd_sites *sites, const struct pd_scope *scope,
				    uint64_t address, bool named)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);
	struct pd_site site = { .address = address, .version = scope->space->version };
	bool lasts = site.version;

	if (!mapping) {
		sites->uncached = (struct pd_site){ .path = PD_UNKNOWN, .symbol = PD_UNKNOWN };
		return &sites->uncached;
	}
	make_room(sites);
	site.path = mapping->file->path;
	site.is_mapped = true;
	if (named) {
		site.place = pd_places_find(&sites->places, scope->process, mapping, address,
					    scope->time);
		const struct pd_place *place = pd_site_place(sites, &site);

		site.symbol = place->name.symbol;
		site.is_sound = place->name.is_checked && place->name.symbol != PD_UNKNOWN;
		lasts &= !place->is_fleeting;
	}
	struct pd_site *slot =
		lasts ? pd_sites_slot(sites, site.version, address) : &sites->uncached;

	*slot = site;
	return slot;
}
