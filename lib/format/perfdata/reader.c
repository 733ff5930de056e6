/* The records of a perf.data, in time order, and of any that were joined on with cat. */
#include "format/format.h"

#include "format/perfdata/cgroup_table.h"
#include "format/perfdata/deferred.h"
#include "format/perfdata/raw_reader.h"
#include "format/perfdata/sideband.h"
#include "format/perfdata/stretch.h"
#include "format/perfdata/successions.h"
#include "format/perfdata/swap.h"
#include "format/perfdata/task_records.h"
#include "format/perfdata/tool_records.h"

#define UNUSUAL_PARTS (PERF_SAMPLE_READ | PERF_SAMPLE_CGROUP)

struct pd_perfdata_reader {
	struct pd_stage stage;
	struct pd_record sample;
	struct pd_binary_origin origin;
	/* False while anything but the next raw record has to come first. */
	bool is_clear;
	bool events_lack_ids, is_copied;
	bool has_unusual_events;
	unsigned needs;
	struct pd_raw_reader raw;
	struct pd_sample_decoder decoder;
	struct pd_task_records *tasks;
	struct pd_successions successions;
	struct pd_deferred deferred;
	struct pd_cgroup_table cgroups;

	size_t announcements_given;
	struct pd_bytes given_back; /* from a stretch */
	struct pd_record *given_decoded;
	struct pd_record nothing;      /* in place of a malformed one */
	struct pd_bytes postponed;     /* until what it brings on has been given */
	struct pd_read_block counters; /* of a sample that read several, as far as they are left */
	size_t next_counter;
	struct pd_record counted;
	struct pd_map last_values;
	uint64_t first_time, last_gathered_time;
	bool has_ended;
	struct pd_recording recording;
};

static bool skip(struct pd_perfdata_reader *reader, const struct pd_bytes *bytes, const char *why)
{
	pd_recording_skip(&reader->recording, bytes->offset, pd_header_of(bytes->text).type, why);
	return false;
}

/* Each counter that has moved is a sample of its own event, weighing what it moved by. */
static bool next_counted(struct pd_perfdata_reader *reader)
{
	const struct pd_read_block *counters = &reader->counters;
	const char *block = pd_part(&reader->decoder.parts, PD_PART_READ).bytes;

	while (reader->next_counter < counters->count) {
		const char *counter = block + reader->next_counter++ * counters->stride;
		uint64_t value = PD_LOAD(uint64_t, counter + counters->first_value_at);
		uint64_t id = PD_LOAD(uint64_t, counter + counters->first_id_at);
		uint64_t key = pd_counter_key(reader->origin.event, id, reader->counted.tid);
		uint64_t last = pd_map_get(&reader->last_values, key);
		const struct pd_event *event = pd_event_by_id(&reader->recording.events, id);

		pd_map_set(&reader->last_values, key, value);
		if (value == last || !value) /* 0: it was reset, and has not moved since */
			continue;
		reader->sample = reader->counted;
		reader->sample.sample.event = event ? event->name : PD_UNKNOWN;
		reader->sample.sample.period = value > last ? value - last : value;
		reader->origin.counter = reader->next_counter - 1;
		return true;
	}
	return false;
}

/* False if the sample is not to be given now. */
static __attribute__((noinline)) bool take_unusual_sample(struct pd_perfdata_reader *reader,
							  const struct pd_bytes *bytes)
{
	const struct pd_event *event = reader->origin.event;
	struct pd_record *record = &reader->sample;
	struct pd_text chain =
		event->has_tail && !event->has_chain_alone && !event->has_payload_last
			? pd_part_body(&reader->decoder.parts, PD_PART_CHAIN, sizeof(uint64_t))
			: record->sample.stack.chain;

	if (reader->recording.carried.message.length) {
		reader->origin.has_carried_names =
			pd_carried_apply(&reader->recording.carried, reader->recording.names,
					 record) ||
			skip(reader, bytes, "does not match the symbols that pd stored with it");
	} else if (pd_chain_is_deferred(chain)) {
		pd_deferred_hold(&reader->deferred, bytes, record->tid, chain);
		return reader->is_clear = false;
	}
	if (reader->recording.fields.is_in_use &&
	    !pd_carried_fields_apply(&reader->recording.fields, (uintptr_t)event, record,
				     &reader->origin.field_flags))
		skip(reader, bytes, "does not match the fields that pd stored with it");
	if (reader->recording.joined.is_in_use)
		pd_joined_restore(&reader->recording.joined, record);
	if (event->attr.sample_type & PERF_SAMPLE_CGROUP &&
	    reader->needs & (PD_NEED_EXTRAS | PD_NEED_LINE | PD_NEED_EXTRAS_UNLESS_COPIED))
		pd_cgroup_table_add_path(&reader->cgroups,
					 pd_part(&reader->decoder.parts, PD_PART_CGROUP),
					 &record->sample);
	if (reader->events_lack_ids)
		record->sample.event = PD_UNKNOWN;
	if (!pd_event_reads_counters(event))
		return true;
	reader->counters = pd_read_block_of(event, pd_part(&reader->decoder.parts, PD_PART_READ));
	reader->next_counter = 0;
	reader->counted = *record;
	return reader->is_clear = false;
}

static inline __attribute__((always_inline)) bool take_sample(struct pd_perfdata_reader *reader,
							      const struct pd_bytes *bytes)
{
	const struct pd_event *event =
		pd_event_of_sample(&reader->recording.events, bytes->text, false);

	if (PD_UNLIKELY(!event))
		return skip(reader, bytes, "has an id that belongs to no event");
	if (PD_UNLIKELY(!pd_decode_sample(&reader->decoder, event, bytes->text, &reader->sample)))
		return skip(reader, bytes, "is shorter than its event requires");
	reader->origin.bytes = bytes->text;
	reader->origin.event = event;
	reader->origin.has_carried_names = false;
	reader->origin.own_fields = reader->sample.sample.extras;
	if (PD_UNLIKELY(!reader->first_time))
		reader->first_time = reader->sample.time;
	if (PD_UNLIKELY(event->attr.sample_type & UNUSUAL_PARTS || reader->events_lack_ids ||
			reader->recording.carried.message.length ||
			reader->recording.fields.is_in_use ||
			pd_chain_is_deferred(reader->sample.sample.stack.chain)))
		return take_unusual_sample(reader, bytes);
	return true;
}

static bool take_user_frames(struct pd_perfdata_reader *reader)
{
	struct pd_record task = pd_record_of(PD_OPAQUE);
	struct pd_cursor body = pd_take_trailer(reader->origin.event, reader->origin.bytes, &task);
	uint64_t cookie = pd_take_u64(&body);
	struct pd_text frames = pd_take_array(&body, pd_take_u64(&body), sizeof(uint64_t));

	if (!body.overrun)
		pd_deferred_complete(&reader->deferred, task.tid, cookie, frames);
	return !body.overrun;
}

/* A thread that exits never returns to user space, where its frames would be written. */
static bool releases_deferred(struct pd_perfdata_reader *reader, struct pd_text exit)
{
	struct pd_cursor cursor = pd_cursor_over(exit, false);

	pd_take(&cursor, sizeof(struct perf_event_header) + 2 * sizeof(uint32_t));
	pd_deferred_complete(&reader->deferred, (int32_t)pd_take_u32(&cursor), 0, PD_TEXT(""));
	return reader->deferred.ready.length;
}

static void announce_events(struct pd_perfdata_reader *reader)
{
	struct pd_recording *recording = &reader->recording;
	const struct pd_events *events = &recording->events;

	for (size_t i = recording->announced_events; i < events->list.count; i++)
		reader->has_unusual_events |=
			!!(events->list.items[i]->attr.sample_type & UNUSUAL_PARTS);
	pd_recording_announce_events(recording, reader->decoder.needs & PD_NEED_EXTRAS);
	reader->events_lack_ids = events->list.count > 1 && !events->list.items[0]->id_at;
}

/* An old pipe names its events late, so names are settled as late as they can be. */
static bool must_announce_events(const struct pd_recording *recording, uint32_t type)
{
	size_t count = recording->events.list.count;

	return recording->announced_events < count &&
	       (recording->events.list.items[count - 1]->name || type == PERF_RECORD_SAMPLE ||
		type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES);
}

static void take_task_record(struct pd_perfdata_reader *reader, const struct pd_bytes *bytes)
{
	struct pd_recording *recording = &reader->recording;
	uint32_t type = pd_header_of(bytes->text).type;

	reader->origin.bytes = bytes->text;
	reader->origin.event = pd_event_of_sideband(&recording->events, bytes->text, false);
	if (type == PD_RECORD_CALLCHAIN_DEFERRED
		    ? !take_user_frames(reader)
		    : !pd_task_records_take(reader->tasks, &reader->origin))
		skip(reader, bytes, "is malformed");
	else if (type == PERF_RECORD_CGROUP)
		pd_cgroup_table_take(&reader->cgroups, bytes->text);
	else if (type == PERF_RECORD_MMAP2)
		pd_successions_mark(&reader->successions, recording, &reader->raw.order);
}

static void follow_parts(struct pd_perfdata_reader *reader, uint64_t offset)
{
	struct pd_recording *recording = &reader->recording;
	struct pd_bytes inner = { .text = recording->joined.inner, .offset = offset };

	if (recording->joined.starts_part) {
		pd_task_records_free(reader->tasks);
		reader->tasks = pd_task_records_new(recording);
	}
	recording->joined.starts_part = false;
	recording->joined.inner.length = 0;
	if (inner.text.length && recording->swap)
		inner.text = pd_swap_record(&reader->raw.native, &recording->events, inner.text);
	if (inner.text.length)
		take_task_record(reader, &inner);
}

static void take_tool_record(struct pd_perfdata_reader *reader, const struct pd_bytes *bytes)
{
	struct pd_recording *recording = &reader->recording;

	/* perf needs this one to read a JIT's times. */
	if (pd_header_of(bytes->text).type == PD_RECORD_TIME_CONV) {
		reader->origin.bytes = bytes->text;
		pd_recording_announce(recording, PD_OPAQUE)->binary = &reader->origin;
	}
	pd_take_tool_record(recording, &reader->raw.current->framer, bytes);
	follow_parts(reader, bytes->offset);
}

/* Returns whether it gave a sample. */
static bool take_any(struct pd_perfdata_reader *reader, const struct pd_bytes *bytes)
{
	struct pd_recording *recording = &reader->recording;
	uint32_t type = pd_header_of(bytes->text).type;

	reader->is_clear = false;
	if (reader->is_copied && !(reader->needs & (PD_NEED_EXTRAS | PD_NEED_LINE)))
		reader->decoder.needs &= ~PD_NEED_EXTRAS;
	if (bytes->is_foreign) {
		take_tool_record(reader, bytes);
	} else if (must_announce_events(recording, type)) {
		announce_events(reader);
		reader->postponed = *bytes;
	} else if (type == PERF_RECORD_EXIT && releases_deferred(reader, bytes->text)) {
		reader->postponed = *bytes;
	} else if (type == PERF_RECORD_SAMPLE) {
		return take_sample(reader, bytes);
	} else if (recording->joined.hides_next) {
		recording->joined.hides_next = false;
	} else {
		take_task_record(reader, bytes);
	}
	return false;
}

static void take_end(struct pd_perfdata_reader *reader)
{
	struct pd_recording *recording = &reader->recording;
	uint64_t last_time = reader->sample.time == PD_NO_TIME ? 0 : reader->sample.time;

	last_time = PD_MAX(last_time, reader->last_gathered_time);
	reader->has_ended = true;
	pd_raw_reader_close(&reader->raw);
	if (recording->announced_events < recording->events.list.count)
		announce_events(reader);
	pd_task_records_finish(reader->tasks,
			       last_time > reader->first_time ? last_time - reader->first_time : 0);
	if (reader->events_lack_ids && reader->first_time)
		pd_say(recording->source->diag, PD_WARNING,
		       "%s: the samples do not say which of %zu events they belong to, so their "
		       "event is [unknown]",
		       recording->source->name, recording->events.list.count);
	pd_recording_say_skipped(recording);
	if (!recording->is_damaged)
		pd_recording_announce(recording, PD_END);
}

static bool next_bytes(struct pd_perfdata_reader *reader, struct pd_bytes *bytes)
{
	if (pd_deferred_next(&reader->deferred, bytes))
		return true;
	*bytes = reader->postponed;
	reader->postponed.text.length = 0;
	if (bytes->text.length || pd_raw_reader_next(&reader->raw, bytes))
		return true;
	pd_deferred_give_up(&reader->deferred);
	return pd_deferred_next(&reader->deferred, bytes);
}

/* The reader must be zeroed, except for its stage. */
static void open_recording(struct pd_perfdata_reader *reader, const struct pd_reading *reading)
{
	struct pd_recording *recording = &reader->recording;

	pd_recording_init(recording, reading->source, reading->names);
	reader->origin.recording = recording;
	reader->tasks = pd_task_records_new(recording);
	recording->is_copied = &reader->is_copied;
	reader->needs = reader->decoder.needs = reading->needs;
	if (reading->needs & PD_NEED_EXTRAS_UNLESS_COPIED)
		reader->decoder.needs |= PD_NEED_EXTRAS;
	if (reading->needs & PD_NEED_LINE)
		reader->decoder.needs |= PD_NEED_FRAMES | PD_NEED_EXTRAS;
	reader->sample = pd_record_of(PD_SAMPLE);
	reader->sample.binary = &reader->origin;
	pd_recording_announce(recording, PD_START);
	pd_raw_reader_open(&reader->raw, recording, reading);
	pd_joined_peek(recording);
	PD_EACH (strand, reader->raw.strands)
		pd_successions_add(&reader->successions, &strand->framer);
	if (recording->lists_a_path_twice)
		PD_EACH (strand, reader->raw.strands)
			pd_task_records_find_rebuilds(reader->tasks, &strand->framer);
}

static void close_recording(struct pd_perfdata_reader *reader)
{
	pd_raw_reader_release(&reader->raw);
	pd_sample_decoder_release(&reader->decoder);
	pd_task_records_free(reader->tasks);
	pd_successions_release(&reader->successions);
	pd_deferred_release(&reader->deferred);
	pd_cgroup_table_release(&reader->cgroups);
	pd_map_release(&reader->last_values);
	pd_recording_release(&reader->recording);
	*reader = (struct pd_perfdata_reader){ .stage = reader->stage };
}

static bool open_sequel(struct pd_perfdata_reader *reader)
{
	struct pd_reading reading = { .source = reader->recording.source,
				      .needs = reader->needs,
				      .names = reader->recording.names,
				      .crew = reader->raw.crew };

	if (!reader->raw.strands.count || !reader->raw.strands.items->framer.is_at_end ||
	    !pd_source_fill(reading.source, 1) || !pd_starts_as_perf_data(reading.source->window))
		return false;
	close_recording(reader);
	open_recording(reader, &reading);
	return true;
}

static __attribute__((noinline)) struct pd_record *next_slowly(struct pd_perfdata_reader *reader)
{
	struct pd_recording *recording = &reader->recording;
	struct pd_bytes bytes;

	while (!recording->source->diag->failed) {
		while (reader->announcements_given < recording->announced.count) {
			struct pd_record *record =
				&recording->announced.items[reader->announcements_given++];

			if (!recording->joined.is_in_use ||
			    pd_joined_restore(&recording->joined, record))
				return record;
		}
		reader->announcements_given = recording->announced.count = 0;
		if (next_counted(reader))
			return &reader->sample;
		if (reader->has_ended) {
			if (!open_sequel(reader))
				break;
		} else if (!next_bytes(reader, &bytes)) {
			take_end(reader);
		} else if (take_any(reader, &bytes)) {
			reader->is_clear = !reader->deferred.ready.length;
			return &reader->sample;
		}
	}
	return NULL;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct pd_perfdata_reader *reader = (struct pd_perfdata_reader *)stage;
	struct pd_bytes bytes;

	if (PD_LIKELY(reader->is_clear && pd_raw_reader_next(&reader->raw, &bytes))) {
		if (PD_UNLIKELY(pd_header_of(bytes.text).type != PERF_RECORD_SAMPLE ||
				bytes.is_foreign))
			reader->postponed = bytes;
		else if (PD_LIKELY(take_sample(reader, &bytes)))
			return &reader->sample;
	}
	reader->is_clear = false;
	return next_slowly(reader);
}

const struct pd_events *pd_stretch_events(const struct pd_stage *stage)
{
	return &((const struct pd_perfdata_reader *)stage)->recording.events;
}

bool pd_stretch_may_gather(const struct pd_stage *stage)
{
	const struct pd_perfdata_reader *reader = (const struct pd_perfdata_reader *)stage;

	return reader->is_clear && !reader->has_unusual_events && !reader->events_lack_ids &&
	       !reader->origin.has_carried_names && !reader->recording.fields.is_in_use &&
	       !reader->deferred.sequence;
}

void pd_stretch_gather(struct pd_stage *stage, struct pd_stretch *stretch, size_t size)
{
	struct pd_perfdata_reader *reader = (struct pd_perfdata_reader *)stage;

	stretch->pieces.count = stretch->size = stretch->last_time = 0;
	if (!pd_stretch_may_gather(stage))
		return;
	reader->postponed = pd_raw_reader_gather(&reader->raw, stretch, size);
	reader->is_clear = !reader->postponed.text.length;
	reader->last_gathered_time = PD_MAX(reader->last_gathered_time, stretch->last_time);
}

static struct pd_record *next_given_back(struct pd_stage *stage)
{
	struct pd_perfdata_reader *reader = (struct pd_perfdata_reader *)stage;

	stage->next = next;
	if (PD_LIKELY(take_sample(reader, &reader->given_back)))
		return &reader->sample;
	reader->nothing = pd_record_of(PD_OPAQUE);
	return &reader->nothing;
}

void pd_stretch_give_back(struct pd_stage *stage, struct pd_raw_samples sample)
{
	((struct pd_perfdata_reader *)stage)->given_back =
		(struct pd_bytes){ pd_raw_samples_bytes(sample), .offset = sample.offset };
	stage->next = next_given_back;
}

static struct pd_record *next_given_decoded(struct pd_stage *stage)
{
	stage->next = next;
	return ((struct pd_perfdata_reader *)stage)->given_decoded;
}

void pd_stretch_give_decoded(struct pd_stage *stage, struct pd_record *record)
{
	((struct pd_perfdata_reader *)stage)->given_decoded = record;
	stage->next = next_given_decoded;
}

void pd_stretch_decoder_start(struct pd_stretch_decoder *decoder, const struct pd_stage *stage,
			      const struct pd_input *input)
{
	const struct pd_perfdata_reader *reader = (const struct pd_perfdata_reader *)stage;

	decoder->events = reader->recording.events;
	decoder->samples.needs = reader->decoder.needs;
	decoder->origin.recording = &reader->recording;
	if (!decoder->record.binary) /* on its first use */
		decoder->record = pd_record_of(PD_SAMPLE);
	decoder->record.input = input;
	decoder->record.binary = &decoder->origin;
}

static void release(struct pd_stage *stage)
{
	close_recording((struct pd_perfdata_reader *)stage);
}

struct pd_stage *pd_perfdata_reader_new(const struct pd_reading *reading)
{
	struct pd_perfdata_reader *reader = PD_NEW(pd_perfdata_reader);

	reader->stage = (struct pd_stage){ .next = next, .release = release };
	open_recording(reader, reading);
	return &reader->stage;
}
