#include "format/perfdata/events.h"

#include "format/perfdata/parts.h"
#include "format/perfdata/swap.h"
#include "format/perfdata/tracepoint.h"

struct pd_event *pd_events_add(struct pd_events *events, struct pd_text attr, bool swap)
{
	struct pd_event *event = PD_NEW(pd_event);

	event->attr = pd_attr_of(attr, swap);
	pd_event_lay_out(event);
	if (!events->list.count)
		events->common_time_at = event->time_at;
	else if (events->common_time_at != event->time_at)
		events->common_time_at = 0;
	PD_PUSH(events->list, event);
	return event;
}

void pd_events_add_ids(struct pd_events *events, struct pd_event *event, struct pd_cursor ids)
{
	while (ids.left >= sizeof(uint64_t)) {
		uint64_t id = pd_take_u64(&ids);

		if (pd_map_get(&events->by_id, id))
			continue;
		pd_map_set(&events->by_id, id, (uintptr_t)event);
		PD_PUSH(event->ids, id);
	}
}

void pd_events_release(struct pd_events *events)
{
	PD_EACH (event, events->list) {
		pd_tracepoint_free((*event)->tracepoint);
		free((*event)->ids.items);
		free(*event);
	}
	free(events->list.items);
	pd_map_release(&events->by_id);
}

struct pd_event *pd_event_of_sideband(const struct pd_events *events, struct pd_text record,
				      bool swap)
{
	struct pd_event *first = events->list.items[0];

	if (!first->trailer_id_at || record.length < first->trailer_id_at + 8U)
		return first;
	uint64_t id = PD_LOAD(uint64_t, record.bytes + record.length - first->trailer_id_at);
	struct pd_event *owner = pd_event_by_id(events, swap ? __builtin_bswap64(id) : id);

	return owner ? owner : first;
}

uint64_t pd_any_time_of(const struct pd_events *events, struct pd_text record)
{
	const struct pd_event *event;
	size_t at = 0;

	if (pd_header_of(record).type == PERF_RECORD_SAMPLE) {
		event = pd_event_of_sample(events, record, false);
		if (event && record.length >= event->fixed_size)
			at = event->time_at;
	} else {
		event = pd_event_of_sideband(events, record, false);
		if (event->trailer_time_at && record.length >= event->trailer_size + 8U)
			at = record.length - event->trailer_time_at;
	}
	return at ? PD_LOAD(uint64_t, record.bytes + at) : PD_NO_TIME;
}
