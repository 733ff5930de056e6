/*
 * areas: samples' own addresses, kept as offsets into small areas of one function each.
 *
 * A program has far more sampled instructions than functions. This way only the first sample in an
 * area needs a look-up. The addresses become sites at the end. A zeroed struct is empty.
 */
#pragma once

#include "base/map.h"
#include "format/pprof/sites.h"
#include "model/lane.h"

/* A hit is an area's id times PD_AREA_SIZE, plus an offset. 0 means none. */
typedef uint32_t pd_pprof_hit;

struct pd_pprof_area {
	struct pd_pprof_hits {
		uint32_t offsets;  /* a bit for each that was hit */
		uint32_t first_id; /* the location of the lowest */
	} words[PD_AREA_SIZE / 32];
};

struct pd_pprof_areas {
	struct pd_keyset keys;
	PD_VEC(struct pd_pprof_first_hit {
		size_t frame; /* among those of the sites */
		uint32_t place;
	}) first_hits;
	PD_VEC(uint32_t) regions;                 /* apart, so as to stay in the cache */
	PD_VEC(struct pd_pprof_site) early_sites; /* whose source lines could not wait */
	struct pd_map early_hits;                 /* an index among those, plus one */
	struct pd_pprof_area *all;                /* once the last sample has been read */
};

/* The id of the area that a sample's own frame lies in. 0 if it must be a site of its own. */
uint32_t pd_pprof_area_of(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites,
			  struct pd_places *places, const struct pd_frame *frame);
/* Looks up the source lines of a hit now, and adds it to `early_hits`. */
void pd_pprof_areas_find_source(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites,
				pd_pprof_hit hit);
/* After the last sample, start, note every hit, and then add the sites. */
void pd_pprof_areas_start_noting(struct pd_pprof_areas *areas);
void pd_pprof_areas_add_sites(struct pd_pprof_areas *areas, struct pd_pprof_sites *sites);
void pd_pprof_areas_release(struct pd_pprof_areas *areas);

static inline pd_pprof_hit pd_pprof_hit_in(uint32_t area, uint64_t address)
{
	return area * PD_AREA_SIZE + address % PD_AREA_SIZE;
}

static inline struct pd_pprof_hits *pd_hits_around(const struct pd_pprof_areas *areas,
						   pd_pprof_hit hit)
{
	return &areas->all[hit / PD_AREA_SIZE].words[hit % PD_AREA_SIZE / 32];
}

static inline void pd_note_pprof_hit(struct pd_pprof_areas *areas, pd_pprof_hit hit)
{
	pd_hits_around(areas, hit)->offsets |= UINT32_C(1) << hit % 32;
}

static inline uint32_t pd_location_of_hit(const struct pd_pprof_areas *areas, pd_pprof_hit hit)
{
	const struct pd_pprof_hits *around = pd_hits_around(areas, hit);

	return around->first_id +
	       __builtin_popcount(around->offsets & ((UINT32_C(1) << hit % 32) - 1));
}
