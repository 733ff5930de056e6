#include "format/perfdata/losses.h"

#include "model/info.h"

#include <inttypes.h>

enum {
	RUNNING = 1
};

static void take_lost(struct pd_losses *losses, const struct pd_binary_origin *origin,
		      struct pd_cursor *body, struct pd_record *record)
{
	const struct pd_event *event =
		pd_event_by_id(&origin->recording->events, pd_take_u64(body));

	record->kind = PD_LOST;
	record->absent =
		(struct pd_absent){ (event ? event : origin->event)->name, pd_take_u64(body), 0 };
	losses->told_in_rings += record->absent.samples;
}

static void take_lost_samples(struct pd_losses *losses, const struct pd_binary_origin *origin,
			      struct pd_cursor *body, struct pd_record *record)
{
	struct pd_absent absent = { origin->event->name, pd_take_u64(body), 0 };

	if (pd_header_of(origin->bytes).misc & PD_MISC_DROPPED_BY_BPF)
		return;
	if (record->time && record->time != PD_NO_TIME) {
		record->kind = PD_LOST;
		record->absent = absent;
	} else {
		PD_PUSH(losses->totals, absent);
	}
}

static void take_throttle(struct pd_losses *losses, bool stops, struct pd_cursor *body)
{
	uint64_t time = pd_take_u64(body);

	pd_take_u64(body);
	uint64_t counter = pd_take_u64(body), since = pd_map_get(&losses->throttled_since, counter);

	losses->throttle_count += stops;
	if (!stops && since > RUNNING && time > since)
		losses->throttled_time += time - since;
	pd_map_set(&losses->throttled_since, counter, stops && time ? time : RUNNING);
}

bool pd_losses_take(struct pd_losses *losses, const struct pd_binary_origin *origin,
		    struct pd_cursor body, struct pd_record *record)
{
	uint32_t type = pd_header_of(origin->bytes).type;

	if (type == PERF_RECORD_LOST)
		take_lost(losses, origin, &body, record);
	else if (type == PERF_RECORD_LOST_SAMPLES)
		take_lost_samples(losses, origin, &body, record);
	else if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE)
		take_throttle(losses, type == PERF_RECORD_THROTTLE, &body);
	else
		return true;
	return !body.overrun;
}

static void announce_throttling(const struct pd_losses *losses, struct pd_recording *recording,
				uint64_t duration)
{
	double each = (double)losses->throttled_time / (double)losses->throttled_since.count;
	double share = duration ? 100 * each / (double)duration : 0;
	PD_AUTO_FREE char *text = pd_format(
		"%" PRIu64 " time%s, for about %.2f%% of the recording", losses->throttle_count,
		losses->throttle_count == 1 ? "" : "s", PD_MIN(share, 100.0));

	pd_recording_announce_info(recording, PD_INFO_THROTTLED, pd_text_of(text));
}

void pd_losses_finish(const struct pd_losses *losses, struct pd_recording *recording,
		      uint64_t duration)
{
	uint64_t told = losses->told_in_rings;

	/* The totals repeat what the rings told, and add what was lost after their last record. */
	PD_EACH (total, losses->totals) {
		uint64_t repeated = PD_MIN(told, total->samples);

		told -= repeated;
		if (total->samples > repeated)
			pd_recording_announce(recording, PD_LOST)->absent =
				(struct pd_absent){ total->event, total->samples - repeated, 0 };
	}
	if (losses->throttle_count)
		announce_throttling(losses, recording, duration);
}

void pd_losses_release(struct pd_losses *losses)
{
	free(losses->totals.items);
	pd_map_release(&losses->throttled_since);
}
