#include "format/pprof/sites.h"

enum {
	AT_ONCE = 32
};

uint32_t pd_pprof_region_of(struct pd_pprof_sites *sites, pd_name path,
			    const struct pd_mapping *mapping)
{
	struct pd_pprof_region region;

	memset(&region, 0, sizeof(region)); /* its padding too is part of the key */
	region.path = path;
	if (mapping) {
		region.start = mapping->start;
		region.end = mapping->end;
		region.offset = mapping->offset;
		region.build_id = mapping->file->build_id;
	}
	uint32_t number = pd_keyset_add(&sites->region_keys, &region, sizeof(region));

	if (number == sites->regions.count)
		PD_PUSH(sites->regions, region);
	return number;
}

void pd_pprof_site_set(struct pd_pprof_sites *sites, uint32_t number, uint32_t region,
		       uint64_t address, struct pd_frames frames, pd_name last_line,
		       struct pd_places *places)
{
	*PD_SLOT(sites->all, number) =
		(struct pd_pprof_site){ address, frames.count,
					places ? places->keep(places) + 1 : 0,
					.first = sites->frames.count };
	*PD_SLOT(sites->site_regions, number) = region;
	for (size_t i = 0; i < frames.count; i++)
		PD_PUSH(sites->frames, frames.items[i]);
	sites->frames.items[sites->frames.count - 1].srcline = last_line;
	PD_PUSH(sites->unsourced, (struct pd_pprof_turn){ address, number, 1 });
	sites->are_turns_sorted = false;
	sites->places = places ?: sites->places;
}

void pd_pprof_sites_start_turn(struct pd_pprof_sites *sites, uint64_t address)
{
	PD_PUSH(sites->unsourced, (struct pd_pprof_turn){ address, sites->all.count, 0 });
	sites->are_turns_sorted = false;
}

void pd_pprof_sites_append(struct pd_pprof_sites *sites, struct pd_pprof_site site, uint32_t region)
{
	PD_PUSH(sites->all, site);
	PD_PUSH(sites->site_regions, region);
	sites->unsourced.items[sites->unsourced.count - 1].count++;
}

/* What the stack itself says comes first, since a script may have changed it. */
void pd_pprof_site_find_source(struct pd_pprof_sites *sites, struct pd_pprof_site *site,
			       uint32_t region)
{
	if (site->has_functions)
		return;
	struct pd_frames frames = { sites->frames.items + site->first, site->count };
	struct pd_source_frames found = { 0 };
	pd_name last_line = frames.items[frames.count - 1].srcline;

	if (site->place) {
		sites->places->return_to(sites->places, site->place - 1, site->distance);
		found = sites->places->sources(sites->places, frames, PD_WITH_FIRST_LINES);
	}
	site->has_functions = true;
	site->first = sites->functions.count;
	site->has_added_calls = found.count && found.count > frames.count &&
				found.items->symbol == frames.items->symbol &&
				(!last_line || last_line == found.items[found.count - 1].srcline);
	site->count = site->has_added_calls ? found.count : frames.count;
	for (size_t i = 0; i < site->count; i++) {
		struct pd_source_frame function = { 0 };

		if (found.count == site->count)
			function = found.items[i];
		else if (found.count)
			function.srcline = found.items[found.count - 1].srcline;
		if (!site->has_added_calls) {
			pd_name given = frames.items[i].srcline;

			function.symbol = pd_or_unknown(frames.items[i].symbol);
			if (given && given != PD_UNKNOWN)
				function.srcline = given;
		}
		sites->regions.items[region].has_lines |=
			pd_or_unknown(function.srcline) != PD_UNKNOWN;
		PD_PUSH(sites->functions, function);
	}
}

/* Backwards, since the last is taken first. */
static int compare_turns(const void *second, const void *first)
{
	const struct pd_pprof_turn *a = first, *b = second;

	return PD_ORDER(a->address, b->address) ?: PD_ORDER(a->number, b->number);
}

bool pd_pprof_sites_find_some_sources(struct pd_pprof_sites *sites)
{
	if (!sites->are_turns_sorted)
		PD_SORT(sites->unsourced, compare_turns);
	sites->are_turns_sorted = true;
	for (size_t i = 0; i < AT_ONCE && sites->unsourced.count; i++) {
		struct pd_pprof_turn turn = sites->unsourced.items[--sites->unsourced.count];

		for (uint32_t number = turn.number; number < turn.number + turn.count; number++)
			pd_pprof_site_find_source(sites, &sites->all.items[number],
						  sites->site_regions.items[number]);
	}
	return sites->unsourced.count;
}

void pd_pprof_sites_release(struct pd_pprof_sites *sites)
{
	free(sites->all.items);
	free(sites->site_regions.items);
	free(sites->regions.items);
	free(sites->frames.items);
	free(sites->unsourced.items);
	free(sites->functions.items);
	pd_keyset_release(&sites->region_keys);
}
