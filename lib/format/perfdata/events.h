/*
 * events: the events of one recording, where their fixed fields lie, and which owns a record.
 *
 * A zeroed struct is empty. Attrs and records are in native byte order. An event never moves.
 */
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "base/names.h"
#include "format/perfdata/format.h"
#include "model/record.h"

enum {
	PD_QUICK_IDS = 512
};

/* Where an event's name came from. A later one wins. */
enum pd_name_source {
	PD_NAMED_BY_NOTHING,
	PD_NAMED_BY_FEATURE,
	PD_NAMED_BY_UPDATE,
	PD_NAMED_FOR_GOOD, /* it has been announced */
};

struct pd_event {
	struct perf_event_attr attr;
	/* Offsets in a sample, from the start of the record; 0 for a field that it lacks. */
	uint16_t ip_at, tid_at, time_at, cpu_at, period_at, id_at;
	uint16_t fixed_size;   /* up to and including the period */
	bool has_tail;         /* fields after that, or an address */
	bool has_usual_head;   /* ip, tid and time */
	bool has_chain_alone;  /* as its tail */
	bool has_payload_last; /* a tracepoint's, with at most a chain before it in its tail */
	bool is_off_cpu;
	/* The same for a trailer, counted back from the end of the record. */
	uint16_t trailer_size, trailer_time_at, trailer_cpu_at, trailer_id_at;

	pd_name name;
	enum pd_name_source name_source;
	bool has_details; /* carried, in place of those that the attr gives */
	pd_name details;
	PD_VEC(uint64_t) ids;
	struct pd_tracepoint *tracepoint; /* its format, once that has been parsed */
};

struct pd_events {
	PD_VEC(struct pd_event *) list;
	struct pd_map by_id;
	/* The same, by an id's low bits. The kernel counts ids up, so few are left out. */
	struct pd_quick_id {
		uint64_t id;
		struct pd_event *event;
	} * quick_ids;
	uint16_t common_time_at; /* 0 unless the samples of every event have their time there */
};

/* Works out the event's offsets from its attr. */
void pd_event_lay_out(struct pd_event *event);

struct pd_event *pd_events_add(struct pd_events *events, struct perf_event_attr attr);
void pd_events_add_ids(struct pd_events *events, struct pd_event *event, struct pd_cursor ids);
void pd_events_release(struct pd_events *events);

static inline struct perf_event_header pd_header_of(struct pd_text record)
{
	return PD_LOAD(struct perf_event_header, record.bytes);
}

/* The same in either byte order. What the bytes lack of it is 0. */
static inline struct perf_event_header pd_header_in(struct pd_text bytes, bool swap)
{
	struct pd_cursor cursor = pd_cursor_over(bytes, swap);
	struct perf_event_header header;

	header.type = pd_take_u32(&cursor);
	header.misc = pd_take_u16(&cursor);
	header.size = pd_take_u16(&cursor);
	return header;
}

/* Of the first record. 0 if it is not whole. */
static inline size_t pd_first_size(struct pd_text records)
{
	size_t size =
		records.length < sizeof(struct perf_event_header) ? 0 : pd_header_of(records).size;

	return size < sizeof(struct perf_event_header) || size > records.length ? 0 : size;
}

/* The one that ends a round. */
static inline bool pd_starts_with_marker(struct pd_text records)
{
	return pd_first_size(records) == sizeof(struct perf_event_header) &&
	       pd_header_of(records).type == PD_RECORD_FINISHED_ROUND;
}

enum {
	PD_LONG_RECORD = 2048, /* as is a sample with a copied stack */
	PD_PREFETCH_DISTANCE = 2048,
};

/* For a loop that does little for each record, and so has to ask for all of memory far ahead. */
PD_PREFETCHER pd_prefetch_records(struct pd_text in_hand)
{
	const char *ahead = in_hand.bytes + PD_PREFETCH_DISTANCE;

	/* Only their heads are wanted, and the next ones are likely to be as long. */
	if (PD_UNLIKELY(in_hand.length > PD_LONG_RECORD)) {
		__builtin_prefetch(in_hand.bytes + 2 * in_hand.length);
		__builtin_prefetch(in_hand.bytes + 4 * in_hand.length);
		return;
	}
	/* No branch, as the sizes of records cannot be predicted. */
	__builtin_prefetch(ahead);
	__builtin_prefetch(ahead + in_hand.length / 3);
	__builtin_prefetch(ahead + 2 * in_hand.length / 3);
}

static inline uint32_t pd_type_of(struct pd_text record, bool swap)
{
	return swap ? __builtin_bswap32(pd_header_of(record).type) : pd_header_of(record).type;
}

/* NULL if no event has the id. There must be at least one event. */
static inline struct pd_event *pd_event_by_id(const struct pd_events *events, uint64_t id)
{
	if (events->list.count == 1 || !id)
		return events->list.items[0];
	const struct pd_quick_id *quick = &events->quick_ids[id % PD_QUICK_IDS];

	return PD_LIKELY(quick->id == id) ? quick->event : pd_map_pointer(&events->by_id, id);
}

/* The same for a sample. */
static inline struct pd_event *pd_event_of_sample(const struct pd_events *events,
						  struct pd_text record, bool swap)
{
	struct pd_event *first = events->list.items[0];

	if (events->list.count == 1 || !first->id_at || record.length < first->id_at + 8U)
		return first;
	uint64_t id = PD_LOAD(uint64_t, record.bytes + first->id_at);

	return pd_event_by_id(events, swap ? __builtin_bswap64(id) : id);
}

/* For any other record of the kernel's. Never NULL: maps and names matter whoever owns them. */
struct pd_event *pd_event_of_sideband(const struct pd_events *events, struct pd_text record,
				      bool swap);

/* PD_NO_TIME if a record of the kernel's has none. */
uint64_t pd_any_time_of(const struct pd_events *events, struct pd_text record);

static inline uint64_t pd_time_of(const struct pd_events *events, struct pd_text record)
{
	size_t at = events->common_time_at;

	if (PD_LIKELY(pd_header_of(record).type == PERF_RECORD_SAMPLE && at &&
		      record.length >= at + 8))
		return PD_LOAD(uint64_t, record.bytes + at);
	return pd_any_time_of(events, record);
}
