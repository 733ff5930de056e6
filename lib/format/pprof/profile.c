#include "format/pprof/profile.h"

#include "base/map.h"

enum {
	RECENT_LOCATIONS = 1 << 16
};

struct pd_pprof_profile_recent {
	struct pd_pprof_profile_location location;
	uint32_t id;
};

_Static_assert(sizeof(struct pd_pprof_profile_location) == 24, "a key must have no padding");

static inline uint32_t id_of(struct pd_pprof_profile *profile,
			     struct pd_pprof_profile_location location)
{
	uint64_t hash = pd_hash_u64(location.ip, location.symbol);
	struct pd_pprof_profile_recent *recent = &profile->recent[hash % RECENT_LOCATIONS];

	if (PD_UNLIKELY(!recent->id ||
			memcmp(&recent->location, &location, sizeof(location)) != 0)) {
		recent->location = location;
		recent->id = 1 + pd_keyset_add(&profile->locations, &location, sizeof(location));
	}
	return recent->id;
}

static void put_locations(struct pd_pprof_profile *profile, const struct pd_sample *sample)
{
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	uint32_t outer = 0;

	if (!profile->recent)
		profile->recent = pd_alloc(RECENT_LOCATIONS, sizeof(*profile->recent));
	for (size_t i = 0; i < shown.count; i++) {
		const struct pd_frame *frame = &shown.items[i];
		bool is_leaf = i + 1 == shown.count;
		struct pd_pprof_profile_location location = {
			.ip = frame->ip,
			.symbol = pd_or_unknown(frame->symbol),
			.path = pd_or_unknown(frame->path),
			.srcline = is_leaf && frame->ip == sample->ip ? sample->srcline : PD_NONE,
			.inlined_into = outer,
		};

		outer = id_of(profile, location);
		/* An inlined function that is the sample's own stands alone, to be read back so. */
		if (is_leaf || !frame[1].inlined ||
		    (i + 2 == shown.count && frame[1].symbol == sample->symbol &&
		     frame->symbol != sample->symbol)) {
			pd_put_u32(&profile->key, outer);
			outer = 0;
		}
	}
}

static void note_time(struct pd_pprof_profile *profile, uint64_t time)
{
	if (time == PD_NO_TIME)
		return;
	profile->first_time = profile->has_time ? PD_MIN(profile->first_time, time) : time;
	profile->last_time = profile->has_time ? PD_MAX(profile->last_time, time) : time;
	profile->has_time = true;
}

static bool add_sample(struct pd_pprof_profile *profile, const struct pd_record *record,
		       struct pd_diag *diag)
{
	const struct pd_sample *sample = &record->sample;
	uint32_t *event_id = PD_SLOT(profile->event_ids, sample->event);

	if (!*event_id) {
		if (profile->events.count == PD_PROFILE_MAX_EVENTS)
			return pd_fail(diag,
				       "more than %d events have samples, too many for pprof: "
				       "choose some with pd-filter --events",
				       PD_PROFILE_MAX_EVENTS);
		PD_PUSH(profile->events, (struct pd_pprof_profile_event){ .name = sample->event });
		*event_id = profile->events.count;
	}
	struct pd_pprof_profile_event *event = &profile->events.items[*event_id - 1];
	struct pd_pprof_profile_row row = { *event_id - 1, sample->comm, record->pid, record->tid };

	if (sample->count > INT64_MAX - event->samples ||
	    sample->period > INT64_MAX - event->period)
		return pd_fail(diag, "an event's total is 2^63 or more, which pprof cannot hold");
	event->samples += sample->count;
	event->period += sample->period;

	profile->key.length = 0;
	pd_put(&profile->key, &row, sizeof(row));
	put_locations(profile, sample);
	struct pd_pprof_profile_sum *sum =
		PD_SLOT(profile->sums,
			pd_keyset_add(&profile->rows, profile->key.bytes, profile->key.length));

	sum->samples += sample->count;
	sum->period += sample->period;
	note_time(profile, record->time);
	return true;
}

bool pd_pprof_profile_add(struct pd_pprof_profile *profile, const struct pd_record *record,
			  struct pd_diag *diag)
{
	if (record->kind == PD_START) {
		profile->earlier_duration = pd_pprof_profile_duration(profile);
		profile->has_time = false;
	}
	return record->kind != PD_SAMPLE || add_sample(profile, record, diag);
}

uint64_t pd_pprof_profile_duration(const struct pd_pprof_profile *profile)
{
	uint64_t latest = profile->has_time ? profile->last_time - profile->first_time : 0;

	return profile->earlier_duration + PD_MIN(latest, INT64_MAX - profile->earlier_duration);
}

void pd_pprof_profile_release(struct pd_pprof_profile *profile)
{
	free(profile->events.items);
	pd_keyset_release(&profile->locations);
	pd_keyset_release(&profile->rows);
	free(profile->sums.items);
	free(profile->event_ids.items);
	free(profile->recent);
	pd_buf_release(&profile->key);
}
