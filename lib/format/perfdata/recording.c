#include "format/perfdata/recording.h"

#include "format/perfdata/attr_name.h"
#include "format/perfdata/framer.h"
#include "format/perfdata/swap.h"
#include "model/branches.h"
#include "model/event.h"
#include "model/info.h"

#include <inttypes.h>

enum {
	MOST_COMPLAINTS = 10
};

void pd_recording_init(struct pd_recording *recording, struct pd_source *source,
		       struct pd_names *names)
{
	*recording = (struct pd_recording){ .source = source,
					    .names = names,
					    .derived.recording = recording };
}

struct pd_record *pd_recording_announce(struct pd_recording *recording, enum pd_kind kind)
{
	struct pd_record record = pd_record_of(kind);

	record.binary = &recording->derived;
	PD_PUSH(recording->announced, record);
	return &recording->announced.items[recording->announced.count - 1];
}

static struct pd_text keep(struct pd_recording *recording, struct pd_text text)
{
	return pd_name_text(recording->names, pd_intern(recording->names, text));
}

struct pd_record *pd_recording_announce_info(struct pd_recording *recording, const char *key,
					     struct pd_text value)
{
	struct pd_record *record = pd_recording_announce(recording, PD_INFO);

	record->info.key = keep(recording, pd_text_of(key));
	record->info.value = keep(recording, value);
	return record;
}

struct pd_event *pd_recording_add_event(struct pd_recording *recording, struct pd_text attr)
{
	if (recording->events.list.count < PD_MAX_EVENTS)
		return pd_events_add(&recording->events, pd_attr_of(attr, recording->swap));
	pd_fail(recording->source->diag, "%s: more events than the limit of %d",
		recording->source->name, PD_MAX_EVENTS);
	return NULL;
}

void pd_recording_name_event(struct pd_recording *recording, struct pd_event *event,
			     struct pd_text name, enum pd_name_source source)
{
	if (!event || !name.length || source < event->name_source)
		return;
	event->name = pd_intern(recording->names, name);
	event->name_source = source;
}

void pd_recording_add_event_type(struct pd_recording *recording, struct pd_text entry)
{
	struct pd_cursor cursor = pd_cursor_over(entry, recording->swap);
	uint64_t config = pd_take_u64(&cursor);

	if (cursor.left)
		pd_map_set(&recording->tracepoint_names, config,
			   pd_intern(recording->names, pd_text_within(cursor.at, cursor.left)));
}

static void settle_name(struct pd_recording *recording, struct pd_event *event,
			const struct pd_trace_format *format)
{
	PD_LOCAL(pd_buf) name = { 0 };
	/* The table goes by config alone, which tells only tracepoints apart. */
	pd_name listed = event->attr.type == PERF_TYPE_TRACEPOINT
				 ? pd_map_get(&recording->tracepoint_names, event->attr.config)
				 : PD_NONE;

	if (event->name)
		pd_put_text(&name, pd_name_text(recording->names, event->name));
	else if (format)
		pd_putf(&name, "%.*s:%.*s", PD_TEXT_ARGS(format->system),
			PD_TEXT_ARGS(format->name));
	else if (listed)
		pd_put_text(&name, pd_name_text(recording->names, listed));
	else
		pd_put_event_name(&name, &event->attr);

	/* Later stages know an event by its name, and must never add two together. */
	pd_name plain = pd_intern(recording->names, pd_buf_text(&name));
	uint64_t uses = pd_map_get(&recording->name_uses, plain) + 1;

	pd_map_set(&recording->name_uses, plain, uses);
	if (uses > 1 && !event->has_details) /* else they are one event, split to be written */
		pd_putf(&name, "#%" PRIu64, uses);
	pd_recording_name_event(recording, event, pd_buf_text(&name), PD_NAMED_FOR_GOOD);
}

static void put_kind_of_branches(struct pd_buf *details, const struct perf_event_attr *attr)
{
	const uint64_t filters = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
				 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
				 PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL |
				 PERF_SAMPLE_BRANCH_ABORT_TX;
	uint64_t kinds =
		attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? attr->branch_sample_type : 0;

	if (kinds & PERF_SAMPLE_BRANCH_CALL_STACK)
		pd_put_string(details, "\t" PD_EVENT_OPEN_CALLS "=1");
	else if (kinds & filters && !(kinds & PERF_SAMPLE_BRANCH_ANY))
		pd_put_string(details, "\t" PD_EVENT_SOME_BRANCHES "=1");
}

static void announce_event(struct pd_recording *recording, struct pd_event *event, bool with_fields)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct pd_trace_format *format =
		attr->type == PERF_TYPE_TRACEPOINT
			? pd_trace_formats_find(&recording->formats, attr->config)
			: NULL;
	PD_LOCAL(pd_buf) details = { 0 };

	pd_putf(&details, "type=%" PRIu32 "\tconfig=%" PRIu64 "\t%s=%" PRIu64, attr->type,
		(uint64_t)attr->config, attr->freq ? "freq" : "period",
		(uint64_t)attr->sample_period);

	put_kind_of_branches(&details, attr);
	settle_name(recording, event, format);
	pd_name listed = pd_map_get(&recording->simpleperf_names, attr->config);

	if (listed && attr->type == PERF_TYPE_TRACEPOINT && listed != event->name)
		pd_putf(&details, "\t" PD_EVENT_TRACEPOINT "=%s",
			pd_name_field(recording->names, listed).bytes);
	event->is_off_cpu = attr->type == PERF_TYPE_SOFTWARE &&
			    pd_event_is_perfs_off_cpu(pd_name_text(recording->names, event->name));
	event->has_tail |= event->is_off_cpu;
	event->has_chain_alone &= !event->is_off_cpu;
	if (with_fields && format)
		event->tracepoint = pd_tracepoint_new(&recording->formats, format);
	if (event->tracepoint)
		pd_put_tracepoint_types(&details, event->tracepoint);
	if (with_fields && attr->type == PERF_TYPE_TRACEPOINT && !event->tracepoint &&
	    attr->sample_type & PERF_SAMPLE_RAW)
		pd_say(recording->source->diag, PD_WARNING,
		       "%s: there is no usable format for %s, so its fields are shown as raw=",
		       recording->source->name, pd_name_field(recording->names, event->name).bytes);

	struct pd_record *record = pd_recording_announce(recording, PD_EVENT);

	record->event.name = event->name;
	record->event.details = event->has_details ? pd_name_text(recording->names, event->details)
						   : keep(recording, pd_buf_text(&details));
	if (attr->context_switch)
		pd_recording_announce_info(recording, PD_INFO_SWITCHES, PD_TEXT("yes"));
}

void pd_recording_announce_events(struct pd_recording *recording, bool with_fields)
{
	while (recording->announced_events < recording->events.list.count)
		announce_event(recording,
			       recording->events.list.items[recording->announced_events++],
			       with_fields);
}

void pd_recording_skip(struct pd_recording *recording, uint64_t offset, uint32_t type,
		       const char *why)
{
	recording->is_damaged = true;
	if (++recording->skipped.faulty_count > MOST_COMPLAINTS)
		return;
	if (type == PERF_RECORD_SAMPLE)
		pd_damage_at(recording->source, offset, "a sample %s", why);
	else
		pd_damage_at(recording->source, offset, "a record of type %" PRIu32 " %s", type,
			     why);
}

void pd_recording_say_skipped(const struct pd_recording *recording)
{
	const struct pd_source *source = recording->source;

	if (recording->skipped.hardware_trace_bytes)
		pd_say(source->diag, PD_WARNING,
		       "%s: skipped %" PRIu64 " bytes of hardware trace, which pd does not decode; "
		       "perf inject --itrace turns it into samples",
		       source->name, recording->skipped.hardware_trace_bytes);
	if (recording->skipped.trace_errors)
		pd_say(source->diag, PD_WARNING,
		       "%s: perf failed to decode the hardware trace in %" PRIu64
		       " place%s, so samples are missing; perf script --itrace=e shows where",
		       source->name, recording->skipped.trace_errors,
		       recording->skipped.trace_errors == 1 ? "" : "s");
	if (recording->skipped.has_counts)
		pd_say(source->diag, PD_WARNING,
		       "%s: skipped the counts of perf stat; perf stat report shows them",
		       source->name);
	if (recording->skipped.unknown_count)
		pd_say(source->diag, PD_WARNING,
		       "%s: offset 0x%" PRIx64 ": skipped a record of the unknown type "
		       "%" PRIu32 " (%" PRIu64 " unknown records in total)",
		       source->name, recording->skipped.first_unknown_offset,
		       recording->skipped.first_unknown_type, recording->skipped.unknown_count);
	if (recording->skipped.faulty_count > MOST_COMPLAINTS)
		pd_say(source->diag, PD_LOSS, "%s: %" PRIu64 " invalid records in total",
		       source->name, recording->skipped.faulty_count);
}

void pd_recording_release(struct pd_recording *recording)
{
	pd_events_release(&recording->events);
	pd_map_release(&recording->name_uses);
	pd_map_release(&recording->tracepoint_names);
	pd_map_release(&recording->simpleperf_names);
	pd_trace_formats_release(&recording->formats);
	pd_buf_release(&recording->feature_pieces);
	pd_carried_reader_release(&recording->carried);
	pd_map_release(&recording->joined.true_ids);
	pd_carried_fields_release(&recording->fields);
	pd_keyset_release(&recording->build_ids);
	pd_map_release(&recording->listings);
	free(recording->announced.items);
	pd_arena_release(&recording->arena);
}
