#include "format/perfdata/tool_records.h"

#include "format/perfdata/container.h"
#include "format/perfdata/features.h"
#include "format/perfdata/swap.h"

#include <inttypes.h>

enum {
	AUXTRACE_SIZE = 48,
	LONGEST_TRACING_RECORD = 16,
	IMPOSSIBLE_TYPES = 1 << 16, /* and up: not a newer record, but damage */
};

/* We repeat an event that has more ids than a record holds, and say which in `misc`. */
static struct pd_event *twin_of(const struct pd_recording *recording, unsigned misc,
				struct pd_text attr_bytes)
{
	struct perf_event_attr attr = pd_attr_of(attr_bytes, recording->swap);

	if (!misc || misc > recording->events.list.count)
		return NULL;
	struct pd_event *event = recording->events.list.items[misc - 1];

	return event->attr.config == attr.config && event->attr.sample_type == attr.sample_type
		       ? event
		       : NULL;
}

static bool take_attr(struct pd_recording *recording, unsigned misc, struct pd_cursor body)
{
	struct pd_cursor head = body;

	pd_take_u32(&head);
	uint32_t size = pd_take_u32(&head);
	struct pd_text attr = pd_take(&body, size ? size : PERF_ATTR_SIZE_VER0);

	if (attr.length < PERF_ATTR_SIZE_VER0)
		return false;
	struct pd_event *event = twin_of(recording, misc, attr);

	if (event || (event = pd_recording_add_event(recording, attr)))
		pd_events_add_ids(&recording->events, event, body);
	return true;
}

static bool take_tracing_data(struct pd_recording *recording, struct pd_framer *framer,
			      const struct pd_bytes *record, struct pd_cursor body)
{
	PD_LOCAL(pd_buf) payload = { 0 };
	uint32_t size = pd_take_u32(&body);
	uint64_t offset = record->offset;

	if (body.overrun || size > PD_MAX_FEATURE_SIZE)
		return false;
	/* simpleperf keeps it inside the record. */
	if (record->text.length > LONGEST_TRACING_RECORD)
		pd_put_text(&payload, pd_take(&body, size));
	else if (!pd_framer_take_payload(framer, size, &payload))
		return true;
	pd_take_feature(recording, PD_FEATURE_TRACING_DATA, pd_buf_text(&payload), offset);
	return !body.overrun;
}

static void take_start_mark(struct pd_recording *recording, struct pd_cursor *value)
{
	uint32_t version = pd_take_u32(value), flags = pd_take_u32(value);

	recording->has_start_mark = true;
	recording->has_end_mark = false;
	recording->is_in_order = flags & PD_START_IN_ORDER;
	recording->joined.is_in_use = flags & PD_START_JOINED;
	if (version > PD_BINARY_VERSION)
		pd_fail(recording->source->diag,
			"%s: written in version %" PRIu32
			" of pd's format, and this pd reads version %d; upgrade it",
			recording->source->name, version, PD_BINARY_VERSION);
}

static void take_dropped(struct pd_recording *recording, struct pd_cursor *value)
{
	struct pd_absent absent = { .samples = pd_take_u64(value) };

	absent.period = pd_take_u64(value);
	absent.event = pd_intern(recording->names, pd_take_string(value));
	if (!value->overrun)
		pd_recording_announce(recording, PD_DROPPED)->absent = absent;
}

static void take_info(struct pd_recording *recording, struct pd_cursor *value)
{
	struct pd_text key = pd_take_string(value), text = pd_take_string(value);

	if (!value->overrun)
		pd_recording_announce_info(recording, key.bytes, text)->binary = NULL;
}

static bool take_feature_piece(struct pd_recording *recording, struct pd_cursor *value,
			       uint64_t offset)
{
	uint32_t bit = pd_take_u32(value), size = pd_take_u32(value), at = pd_take_u32(value);
	struct pd_text piece = pd_take(value, pd_take_u32(value));

	if (!at)
		recording->feature_pieces.length = 0;
	if (at != recording->feature_pieces.length || size > PD_MAX_FEATURE_SIZE ||
	    at + piece.length > size)
		return false;
	pd_put_text(&recording->feature_pieces, piece);
	if (recording->feature_pieces.length == size && !value->overrun)
		pd_take_feature(recording, bit, pd_buf_text(&recording->feature_pieces), offset);
	return true;
}

static bool take_details(struct pd_recording *recording, uint64_t id, struct pd_cursor value)
{
	struct pd_event *event = pd_map_pointer(&recording->events.by_id, id);
	struct pd_text details = pd_take_string(&value);

	if (!event || value.overrun || !pd_are_sound_fields(details))
		return false;
	event->has_details = true;
	event->details = pd_intern(recording->names, details);
	if (recording->joined.has_part) {
		struct pd_record *record = pd_recording_announce(recording, PD_EVENT);

		record->event.name = event->name;
		record->event.details = pd_name_text(recording->names, event->details);
	}
	return true;
}

static bool take_update(struct pd_recording *recording, struct pd_cursor body, uint64_t offset)
{
	uint64_t kind = pd_take_u64(&body), id = pd_take_u64(&body);

	if (body.overrun)
		return false;
	switch (kind) {
	case PD_UPDATE_CARRIED:
		return pd_carried_take_piece(&recording->carried, body);
	case PD_UPDATE_FRAME_LINES:
		return pd_carried_take_piece_of_lines(&recording->carried, body);
	case PD_UPDATE_FIELDS:
		return pd_carried_fields_take_piece(&recording->fields, body);
	case PD_UPDATE_DETAILS:
		return take_details(recording, id, body);
	case PD_UPDATE_PART:
	case PD_UPDATE_ALIAS:
	case PD_UPDATE_BUILD_ID:
	case PD_UPDATE_MAPPING:
		return pd_joined_take_update(recording, kind, body);
	case PD_UPDATE_NAME:
		if (recording->events.list.count)
			pd_recording_name_event(recording, pd_event_by_id(&recording->events, id),
						pd_text_within(body.at, body.left),
						PD_NAMED_BY_UPDATE);
		break;
	case PD_UPDATE_START:
		take_start_mark(recording, &body);
		break;
	case PD_UPDATE_END:
		recording->has_end_mark = true;
		break;
	case PD_UPDATE_DROPPED:
		take_dropped(recording, &body);
		break;
	case PD_UPDATE_INFO:
		take_info(recording, &body);
		break;
	case PD_UPDATE_FEATURE:
		return take_feature_piece(recording, &body, offset) && !body.overrun;
	default:
		break;
	}
	return !body.overrun;
}

static bool take_feature(struct pd_recording *recording, struct pd_cursor body, uint64_t offset)
{
	uint64_t bit = pd_take_u64(&body);

	/* One with no body is the mark that ends them. */
	if (body.left)
		pd_take_feature(recording, bit, pd_take(&body, body.left), offset);
	return !body.overrun;
}

static bool skip_hardware_trace(struct pd_recording *recording, struct pd_framer *framer,
				struct pd_cursor body)
{
	uint64_t size = pd_take_u64(&body);

	if (pd_framer_take_payload(framer, size, NULL))
		recording->skipped.hardware_trace_bytes += size;
	return true;
}

static bool skip_unknown(struct pd_recording *recording, uint32_t type, uint64_t offset)
{
	if (!type || type >= IMPOSSIBLE_TYPES || pd_is_kernel_type(type))
		return false;
	if (!recording->skipped.unknown_count++) {
		recording->skipped.first_unknown_type = type;
		recording->skipped.first_unknown_offset = offset;
	}
	return true;
}

/* False if it is malformed. */
static bool take(struct pd_recording *recording, struct pd_framer *framer,
		 const struct pd_bytes *record)
{
	struct pd_cursor body = pd_cursor_over(record->text, recording->swap);
	uint32_t type = pd_take_u32(&body);
	unsigned misc = pd_take_u16(&body);

	pd_take_u16(&body);
	recording->has_records |= type != PD_RECORD_ATTR;
	switch (type) {
	case PD_RECORD_ATTR:
		return take_attr(recording, misc, body);
	case PD_RECORD_EVENT_TYPE:
		pd_recording_add_event_type(recording, pd_take(&body, body.left));
		return true;
	case PD_RECORD_TRACING_DATA:
		return take_tracing_data(recording, framer, record, body);
	case PD_RECORD_BUILD_ID:
		return recording->joined.is_in_use || pd_take_build_id(recording, record->text);
	case PD_RECORD_EVENT_UPDATE:
		return take_update(recording, body, record->offset);
	case PD_RECORD_FEATURE:
		return take_feature(recording, body, record->offset);
	case PD_RECORD_STAT:
		return recording->skipped.has_counts = true;
	case PD_RECORD_AUXTRACE_ERROR:
		recording->skipped.trace_errors++;
		return true;
	case PD_RECORD_AUXTRACE:
		/* Some vendors' perf gave this number to another record. */
		if (record->text.length == AUXTRACE_SIZE && recording->events.list.count)
			return skip_hardware_trace(recording, framer, body);
		return skip_unknown(recording, type, record->offset);
	default:
		return (type >= PD_RECORD_ATTR && type <= PD_RECORD_LAST_KNOWN) ||
		       skip_unknown(recording, type, record->offset);
	}
}

void pd_take_tool_record(struct pd_recording *recording, struct pd_framer *framer,
			 const struct pd_bytes *record)
{
	uint32_t type = pd_type_of(record->text, recording->swap);

	if (!take(recording, framer, record))
		pd_recording_skip(recording, record->offset, type,
				  pd_is_kernel_type(type) ? "comes before any event"
							  : "is malformed");
}
