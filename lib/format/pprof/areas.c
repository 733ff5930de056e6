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
			(struct pd_pprof_first_hit){ frame->ip, places->keep(places),
						     frame->symbol });
		sites->places = places;
	}
	return number + 1;
}

void pd_pprof_areas_start_noting(struct pd_pprof_areas *areas)
{
	pd_keyset_release(&areas->keys);
	areas->all = pd_alloc(areas->regions.count + 1, sizeof(*areas->all));
}

void pd_pprof_areas_add_sites(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites)
{
	for (size_t number = 0; number < areas->regions.count; number++) {
		struct pd_pprof_first_hit first = areas->first_hits.items[number];
		struct pd_pprof_area *area = &areas->all[number + 1];
		uint64_t start = first.address - first.address % PD_AREA_SIZE;

		pd_pprof_sites_start_neighbours(sites, first.address, first.symbol);
		for (size_t word = 0; word < PD_COUNT(area->offsets); word++) {
			area->first_ids[word] = sites->all.count + 1;
			for (uint64_t bits = area->offsets[word]; bits; bits &= bits - 1)
				pd_pprof_sites_add_neighbour(
					sites, areas->regions.items[number],
					start + 64 * word + __builtin_ctzll(bits), first.place);
		}
	}
}

void pd_pprof_areas_release(struct pd_pprof_areas *areas)
{
	pd_keyset_release(&areas->keys);
	free(areas->first_hits.items);
	free(areas->regions.items);
	free(areas->all);
}
