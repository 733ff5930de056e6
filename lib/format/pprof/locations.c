#include "format/pprof/locations.h"

#include "base/map.h"

enum {
	RECENT_LOCATIONS = 1 << 16
};

struct pd_recent_pprof_frame {
	struct pd_pprof_frame location;
	uint32_t id;
};

_Static_assert(sizeof(struct pd_pprof_frame) == 24, "a key must have no padding");

static inline uint32_t id_of(struct pd_pprof_locations *locations, struct pd_pprof_frame location)
{
	uint64_t hash = pd_hash_u64(location.ip, location.symbol);
	struct pd_recent_pprof_frame *recent = &locations->recent[hash % RECENT_LOCATIONS];

	if (PD_UNLIKELY(!recent->id ||
			memcmp(&recent->location, &location, sizeof(location)) != 0)) {
		recent->location = location;
		recent->id = 1 + pd_keyset_add(&locations->all, &location, sizeof(location));
	}
	return recent->id;
}

uint32_t *pd_write_pprof_locations(void *context, const struct pd_record *record, uint32_t *out)
{
	struct pd_pprof_locations *locations = context;
	const struct pd_sample *sample = &record->sample;
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	uint32_t outer = 0;

	if (!locations->recent)
		locations->recent = pd_alloc(RECENT_LOCATIONS, sizeof(*locations->recent));
	for (size_t i = 0; i < shown.count; i++) {
		const struct pd_frame *frame = &shown.items[i];
		bool is_leaf = i + 1 == shown.count;
		struct pd_pprof_frame location = {
			.ip = frame->ip,
			.symbol = pd_or_unknown(frame->symbol),
			.path = pd_or_unknown(frame->path),
			.srcline = is_leaf && frame->ip == sample->ip ? sample->srcline : PD_NONE,
			.inlined_into = outer,
		};

		outer = id_of(locations, location);
		/* An inlined function that is the sample's own stands alone, to be read back so. */
		if (is_leaf || !frame[1].inlined ||
		    (i + 2 == shown.count && frame[1].symbol == sample->symbol &&
		     frame->symbol != sample->symbol)) {
			*out++ = outer;
			outer = 0;
		}
	}
	return out;
}

void pd_pprof_locations_release(struct pd_pprof_locations *locations)
{
	pd_keyset_release(&locations->all);
	free(locations->recent);
}
