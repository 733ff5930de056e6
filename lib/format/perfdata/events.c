#include "format/perfdata/events.h"

#include "format/perfdata/tracepoint.h"

enum {
	PLAIN_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
		       PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
		       PERF_SAMPLE_PERIOD,
};

/* The offset of a field that the event has, moving `at` past it; else 0. */
static uint16_t place(uint64_t sample_type, uint64_t field, uint16_t *at)
{
	if (!(sample_type & field))
		return 0;
	*at += sizeof(uint64_t);
	return *at - sizeof(uint64_t);
}

static void lay_out_trailer(struct pd_event *event)
{
	uint64_t type = event->attr.sample_id_all ? event->attr.sample_type : 0;
	uint16_t back = sizeof(uint64_t);
	uint16_t identifier_at = place(type, PERF_SAMPLE_IDENTIFIER, &back);

	event->trailer_cpu_at = place(type, PERF_SAMPLE_CPU, &back);
	place(type, PERF_SAMPLE_STREAM_ID, &back);
	event->trailer_id_at = place(type, PERF_SAMPLE_ID, &back);
	event->trailer_time_at = place(type, PERF_SAMPLE_TIME, &back);
	place(type, PERF_SAMPLE_TID, &back);
	event->trailer_size = back - sizeof(uint64_t);
	if (identifier_at)
		event->trailer_id_at = identifier_at;
}

void pd_event_lay_out(struct pd_event *event)
{
	uint64_t type = event->attr.sample_type;
	uint16_t at = sizeof(struct perf_event_header);
	uint16_t identifier_at = place(type, PERF_SAMPLE_IDENTIFIER, &at);

	event->ip_at = place(type, PERF_SAMPLE_IP, &at);
	event->tid_at = place(type, PERF_SAMPLE_TID, &at);
	event->time_at = place(type, PERF_SAMPLE_TIME, &at);
	place(type, PERF_SAMPLE_ADDR, &at);
	event->id_at = place(type, PERF_SAMPLE_ID, &at);
	place(type, PERF_SAMPLE_STREAM_ID, &at);
	event->cpu_at = place(type, PERF_SAMPLE_CPU, &at);
	event->period_at = place(type, PERF_SAMPLE_PERIOD, &at);
	event->fixed_size = at;
	event->has_tail = type & ~(uint64_t)PLAIN_FIELDS;
	event->has_chain_alone = (type & ~(uint64_t)PLAIN_FIELDS) == PERF_SAMPLE_CALLCHAIN;
	event->has_payload_last =
		event->attr.type == PERF_TYPE_TRACEPOINT &&
		(type & ~(uint64_t)(PLAIN_FIELDS | PERF_SAMPLE_CALLCHAIN)) == PERF_SAMPLE_RAW;
	event->has_usual_head = event->ip_at && event->tid_at && event->time_at;
	if (identifier_at)
		event->id_at = identifier_at;
	lay_out_trailer(event);
}

struct pd_event *pd_events_add(struct pd_events *events, struct perf_event_attr attr)
{
	struct pd_event *event = PD_NEW(pd_event);

	event->attr = attr;
	pd_event_lay_out(event);
	if (!events->list.count) {
		events->common_time_at = event->time_at;
		events->quick_ids = pd_alloc(PD_QUICK_IDS, sizeof(*events->quick_ids));
	} else if (events->common_time_at != event->time_at) {
		events->common_time_at = 0;
	}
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
		events->quick_ids[id % PD_QUICK_IDS] = (struct pd_quick_id){ id, event };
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
	free(events->quick_ids);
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
