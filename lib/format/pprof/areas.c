#include "format/pprof/areas.h"

enum {
	MOST_AREAS = (1 << 24) - 2,
};

/* Only there does an address in a file follow from its neighbour's, whenever it is asked for. */
static bool is_in_steady_file(const struct pd_mapping *mapping, uint64_t start)
{
	enum pd_file_kind kind = mapping->file->kind;

	return (kind == PD_FILE_USER || kind == PD_FILE_KERNEL || kind == PD_FILE_MODULE) &&
	       start >= mapping->start && mapping->end - start >= PD_AREA_SIZE;
}

uint32_t pd_pprof_area_of(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites,
			  struct pd_places *places, const struct pd_frame *frame)
{
	uint64_t start = frame->ip - frame->ip % PD_AREA_SIZE;
	struct pd_place place;

	if (areas->regions.count == MOST_AREAS || !places->find(places, frame, false, &place) ||
	    place.function != frame->symbol || !is_in_steady_file(place.mapping, start))
		return 0;
	uint32_t region = pd_pprof_region_of(sites, frame->path, place.mapping);
	uint64_t key[] = { start, (uint64_t)region << 32 | frame->symbol };
	uint32_t number = pd_keyset_add(&areas->keys, key, sizeof(key));

	if (number == areas->regions.count) {
		PD_PUSH(areas->regions, region);
		PD_PUSH(areas->first_hits,
			(struct pd_pprof_first_hit){ sites->frames.count, places->keep(places) });
		PD_PUSH(sites->frames, (struct pd_frame){ frame->ip, .symbol = frame->symbol });
		sites->places = places;
	}
	return number + 1;
}

static struct pd_pprof_site site_of(const struct pd_pprof_areas *areas,
				    const struct pd_pprof_sites *sites, pd_pprof_hit hit)
{
	size_t early = pd_map_get(&areas->early_hits, hit);
	struct pd_pprof_first_hit first = areas->first_hits.items[hit / PD_AREA_SIZE - 1];
	uint64_t kept = sites->frames.items[first.frame].ip,
		 address = kept - kept % PD_AREA_SIZE + hit % PD_AREA_SIZE;

	return early ? areas->early_sites.items[early - 1]
		     : (struct pd_pprof_site){ address, 1, first.place + 1, first.frame,
					       .distance = (int16_t)(address - kept) };
}

void pd_pprof_areas_find_source(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites,
				pd_pprof_hit hit)
{
	struct pd_pprof_site site = site_of(areas, sites, hit);

	pd_pprof_site_find_source(sites, &site, areas->regions.items[hit / PD_AREA_SIZE - 1]);
	PD_PUSH(areas->early_sites, site);
	pd_map_set(&areas->early_hits, hit, areas->early_sites.count);
}

void pd_pprof_areas_start_noting(struct pd_pprof_areas *areas)
{
	pd_keyset_release(&areas->keys);
	areas->all = pd_alloc(areas->regions.count + 1, sizeof(*areas->all));
}

void pd_pprof_areas_add_sites(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites)
{
	for (uint32_t id = 1; id <= areas->regions.count; id++) {
		struct pd_pprof_area *area = &areas->all[id];

		pd_pprof_sites_start_turn(
			sites, sites->frames.items[areas->first_hits.items[id - 1].frame].ip);
		for (size_t word = 0; word < PD_COUNT(area->words); word++) {
			area->words[word].first_id = sites->all.count + 1;
			for (uint32_t bits = area->words[word].offsets; bits; bits &= bits - 1) {
				pd_pprof_hit hit =
					pd_pprof_hit_in(id, 32 * word + __builtin_ctz(bits));

				pd_pprof_sites_append(sites, site_of(areas, sites, hit),
						      areas->regions.items[id - 1]);
			}
		}
	}
}

void pd_pprof_areas_release(struct pd_pprof_areas *areas)
{
	pd_keyset_release(&areas->keys);
	free(areas->first_hits.items);
	free(areas->regions.items);
	free(areas->early_sites.items);
	pd_map_release(&areas->early_hits);
	free(areas->all);
}
