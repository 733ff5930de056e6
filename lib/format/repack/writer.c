#include "format/repack/writer.h"

#include "format/perfdata/digest.h"
#include "format/perfdata/parts.h"
#include "format/perfdata/recording.h"
#include "format/perfdata/sideband.h"
#include "format/repack/builder.h"
#include "model/info.h"
#include "model/labels.h"

enum {
	COPIED_STACK = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
	/* These describe the bytes or the samples of the input, or the container makes them. */
	STALE_FEATURES = 1 << PD_FEATURE_BUILD_ID | 1 << PD_FEATURE_EVENT_DESC |
			 1 << PD_FEATURE_AUXTRACE | 1 << PD_FEATURE_STAT |
			 1 << PD_FEATURE_SAMPLE_TIME | 1 << PD_FEATURE_DIRECTORY |
			 1 << PD_FEATURE_COMPRESSED,
};

/* What came from perf.data is copied, as the bytes that it was where it can be. */
struct writer {
	struct pd_sink sink;
	struct pd_writing to;
	uint64_t starts, whole_inputs;
	bool has_end; /* of the last input */
	struct pd_data_file data;
	uint64_t sample_times[2]; /* first and last, for perf's --time in percent */
	/* Both take the records until a first event shows which of the two it is to be. */
	struct pd_builder *builder;
	const struct pd_recording *recording; /* to copy */
	size_t event_count;
	uint64_t copied_features;
	struct pd_map counter_values; /* as written so far */
	uint64_t sample_count;
	struct pd_buf labels; /* as in a digest */
};

static bool is_copied(const struct writer *writer, unsigned bit)
{
	/* Tracing data alone says which byte order it has. */
	if (writer->recording->swap)
		return bit == PD_FEATURE_TRACING_DATA;
	/* perf tells this one's version by its length, which a pipe's padding would change. */
	if (bit == PD_FEATURE_CPU_TOPOLOGY)
		return writer->data.output->can_seek;
	return !((uint64_t)STALE_FEATURES >> bit & 1);
}

static void copy_features(struct writer *writer)
{
	for (unsigned bit = 1; bit <= PD_FEATURE_LAST_PORTABLE; bit++) {
		struct pd_text body = writer->recording->features[bit];

		if (!body.bytes || writer->copied_features >> bit & 1 || !is_copied(writer, bit))
			continue;
		writer->copied_features |= UINT64_C(1) << bit;
		pd_container_add_feature(writer->data.container, bit, body);
	}
}

static bool replaces_stack(const struct writer *writer, const struct pd_event *event)
{
	return writer->to.has_unwound_stacks && event->attr.sample_type & PERF_SAMPLE_STACK_USER;
}

static void add_event(struct writer *writer, const struct pd_event *event)
{
	struct perf_event_attr attr = event->attr;

	if (replaces_stack(writer, event)) {
		attr.sample_type =
			(attr.sample_type & ~(uint64_t)COPIED_STACK) | PERF_SAMPLE_CALLCHAIN;
		attr.sample_regs_user = attr.sample_stack_user = attr.exclude_callchain_user = 0;
	}
	/* perf refuses a whole file for one tracepoint that has no format. */
	if (attr.type == PERF_TYPE_TRACEPOINT &&
	    !pd_trace_formats_find(&writer->recording->formats, attr.config))
		attr.type = PERF_TYPE_RAW;
	pd_data_file_add_event(&writer->data, attr, event->ids.items, event->ids.count,
			       event->name);
	if (event->has_details && event->ids.count)
		pd_data_file_put_details(&writer->data, event->ids.items[0], event->details);
}

static void note_label(struct writer *writer, const struct pd_record *info)
{
	struct pd_text key = info->info.key;

	if (pd_take_prefix(&key, PD_INFO_LABEL) && writer->labels.length <= PD_MAX_RECORD_SIZE)
		pd_set_label(&writer->labels, key, info->info.value);
}

/* So that a recording which was only resolved or compressed can still be left unread. */
static void copy_digest(struct writer *writer)
{
	struct pd_text body = writer->recording->features[PD_FEATURE_DIGEST];
	PD_LOCAL(pd_digest) digest = { 0 };
	uint64_t samples = 0;

	if (!writer->data.output->can_seek || !pd_digest_parse(&digest, body))
		return;
	PD_EACH (event, digest.events)
		samples += event->tally.samples;
	if (samples == writer->sample_count && writer->labels.length <= PD_MAX_RECORD_SIZE &&
	    (!writer->labels.length || pd_text_ends(digest.fields, pd_buf_text(&writer->labels))))
		pd_container_add_feature(writer->data.container, PD_FEATURE_DIGEST, body);
}

static bool take_event(struct writer *writer)
{
	const struct pd_recording *recording = writer->recording;

	if (pd_data_file_has_started(&writer->data))
		return recording->announced_events == writer->event_count ||
		       pd_fail(writer->data.diag,
			       "%s: an event is declared among the samples, which -b cannot write; "
			       "pass it through pd-cat first",
			       recording->source->name);
	pd_builder_free(PD_MOVE(writer->builder));
	*recording->is_copied = true;
	writer->event_count = recording->announced_events;
	for (size_t i = 0; i < writer->event_count; i++)
		add_event(writer, recording->events.list.items[i]);
	copy_features(writer);
	return pd_data_file_start(&writer->data);
}

/* Only the sample's own counter moves, by its own period, so a dropped one leaves no weight. */
static void put_counters(struct writer *writer, const struct pd_record *record,
			 struct pd_text block)
{
	const struct pd_event *event = record->binary->event;
	struct pd_read_block counters = pd_read_block_of(event, block);
	struct pd_buf *out = writer->data.out;

	pd_put_text(out, block);
	for (size_t i = 0; i < counters.count; i++) {
		char *counter = out->bytes + out->length - block.length + i * counters.stride;
		uint64_t key = pd_counter_key(
			event, PD_LOAD(uint64_t, counter + counters.first_id_at), record->tid);
		uint64_t value = pd_map_get(&writer->counter_values, key);

		if (i == record->binary->counter)
			pd_map_set(&writer->counter_values, key, value += record->sample.period);
		memcpy(counter + counters.first_value_at, &value, PD_WORD);
	}
}

static size_t room_for_chain(const struct pd_parts *parts, struct pd_text bytes)
{
	return PD_MAX_RECORD_SIZE - PD_WORD + pd_part(parts, PD_PART_CHAIN).length +
	       pd_part(parts, PD_PART_USER_REGISTERS).length +
	       pd_part(parts, PD_PART_USER_STACK).length - bytes.length;
}

static void overwrite(char *record, size_t offset, const void *value, size_t size)
{
	if (offset)
		memcpy(record + offset, value, size);
}

static void write_edits(char *bytes, const struct pd_event *event, const struct pd_record *record)
{
	struct perf_event_header header = PD_LOAD(struct perf_event_header, bytes);

	header.misc = (header.misc & ~PERF_RECORD_MISC_CPUMODE_MASK) | record->sample.mode;
	memcpy(bytes, &header, sizeof(header));
	overwrite(bytes, event->ip_at, &record->sample.ip, PD_WORD);
	overwrite(bytes, event->tid_at, (int32_t[]){ record->pid, record->tid }, PD_WORD);
	if (record->time != PD_NO_TIME)
		overwrite(bytes, event->time_at, &record->time, PD_WORD);
	overwrite(bytes, event->cpu_at, &record->cpu, sizeof(record->cpu));
	overwrite(bytes, event->period_at, &record->sample.period, PD_WORD);
}

static void rewrite_sample(struct writer *writer, const struct pd_record *record)
{
	const struct pd_event *event = record->binary->event;
	struct pd_text bytes = record->binary->bytes;
	struct pd_buf *out = writer->data.out;
	bool replaces = replaces_stack(writer, event);
	bool has_new_chain = replaces || (record->is_edited && record->sample.stack.depth &&
					  event->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
	size_t start = out->length;
	struct pd_parts parts;

	pd_parts_find(&parts, event, bytes, false);
	pd_put(out, bytes.bytes, event->fixed_size);
	if (record->is_edited)
		write_edits(out->bytes + start, event, record);
	for (enum pd_part part = 0; part < PD_PART_COUNT; part++) {
		struct pd_text text = pd_part(&parts, part);

		if (part == PD_PART_BRANCHES && event->attr.branch_sample_type & PD_BRANCH_COUNTERS)
			text.length -= parts.branch_entries.length /
				       sizeof(struct perf_branch_entry) * PD_WORD;
		if (part == PD_PART_READ && pd_event_reads_counters(event))
			put_counters(writer, record, text);
		else if (part == PD_PART_CHAIN && has_new_chain)
			pd_put_chain(out, &record->sample, room_for_chain(&parts, bytes));
		else if (!replaces ||
			 (part != PD_PART_USER_REGISTERS && part != PD_PART_USER_STACK))
			pd_put_text(out, text);
	}
	pd_end_record(out, start);
}

/* Those that the record's own bytes do not give. They may not have been decoded at all. */
static void put_added_fields(struct pd_data_file *data, const struct pd_record *record)
{
	const struct pd_binary_origin *origin = record->binary;
	struct pd_text fields = record->sample.extras, own = origin->own_fields;
	bool replaces =
		origin->field_flags & PD_FIELDS_REPLACE ||
		(own.length && (!pd_text_starts(fields, own) ||
				(fields.length > own.length && fields.bytes[own.length] != '\t')));

	if (!replaces && own.length)
		fields = pd_text_after(fields, PD_MIN(own.length + 1, fields.length));
	pd_data_file_put_fields(data, &origin->event->attr, record, fields,
				replaces * PD_FIELDS_REPLACE);
}

static void put_sample(struct writer *writer, const struct pd_record *record)
{
	const struct pd_binary_origin *origin = record->binary;
	const struct pd_sample *sample = &record->sample;
	struct pd_data_file *data = &writer->data;

	if (origin->has_carried_names || sample->symbol || pd_stack_has_names(&sample->stack))
		pd_carried_put(&data->carried, data->out, data->names, record);
	if (record->is_edited || origin->field_flags || data->fields.is_in_use ||
	    sample->extras.length != origin->own_fields.length)
		put_added_fields(data, record);
	if (record->is_edited || replaces_stack(writer, origin->event) ||
	    pd_event_reads_counters(origin->event) ||
	    origin->event->attr.branch_sample_type & PD_BRANCH_COUNTERS)
		rewrite_sample(writer, record);
	else
		pd_put_text(data->out, origin->bytes);
}

/* The evidence that a build is gone does not survive a rewrite, so the verdict is written. */
static void put_gone_mapping(struct pd_buf *out, struct pd_text bytes)
{
	struct perf_event_header header = pd_header_of(bytes);
	size_t identity_at = sizeof(header) + 4 * PD_WORD;

	header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	pd_put(out, &header, sizeof(header));
	pd_put(out, bytes.bytes + sizeof(header), identity_at - sizeof(header));
	pd_put(out, (uint8_t[3 * PD_WORD]){ PD_BUILD_ID_MAX }, 3 * PD_WORD);
	pd_put_text(out, pd_text_after(bytes, identity_at + 3 * PD_WORD));
}

/* Whether the reader made it of something else that is copied. */
static bool is_derived_info(const struct writer *writer, const struct pd_record *record)
{
	struct pd_text key = record->info.key;

	return record->binary &&
	       (!writer->recording->swap || pd_text_is(key, PD_INFO_THROTTLED) ||
		pd_text_is(key, PD_INFO_INCOMPLETE) || pd_text_is(key, PD_INFO_FILTERED));
}

/* A sample has to be of an event that was declared, and to keep a period that the event fixes. */
static bool can_copy(const struct pd_record *record)
{
	const struct pd_event *event = record->binary ? record->binary->event : NULL;

	if (record->kind != PD_SAMPLE)
		return record->binary || record->kind < PD_COMM;
	return event && (!record->is_edited || event->period_at || pd_event_reads_counters(event) ||
			 event->is_off_cpu || record->sample.period == event->attr.sample_period);
}

static bool copy_record(struct writer *writer, const struct pd_record *record)
{
	struct pd_data_file *data = &writer->data;

	if (PD_UNLIKELY(!can_copy(record)))
		return pd_fail(data->diag,
			       "a record that this command made or changed does not fit the "
			       "events of the recording; write lines instead, and pass them "
			       "through pd-cat -b");
	if (record->kind == PD_SAMPLE) {
		writer->sample_count++;
		put_sample(writer, record);
	} else if (record->kind == PD_START) {
		return true;
	} else if (record->kind == PD_EVENT) {
		return take_event(writer);
	} else if (record->kind == PD_END) {
		copy_features(writer);
		copy_digest(writer);
	} else if (record->kind == PD_INFO && is_derived_info(writer, record)) {
		copy_features(writer);
	} else if (record->kind == PD_INFO || record->kind == PD_BUILD_ID ||
		   record->kind == PD_DROPPED) {
		if (record->kind == PD_INFO)
			note_label(writer, record);
		pd_data_file_put_header(data, record);
	} else if (record->kind == PD_MMAP && pd_build_id_is_gone(&record->mmap.build_id) &&
		   pd_header_of(record->binary->bytes).type == PERF_RECORD_MMAP2) {
		put_gone_mapping(data->out, record->binary->bytes);
	} else {
		pd_put_text(data->out, record->binary->bytes);
	}
	return pd_data_file_drain(data);
}

static void note_time(struct writer *writer, uint64_t time)
{
	if (time == PD_NO_TIME)
		return;
	if (!writer->sample_times[1] || time < writer->sample_times[0])
		writer->sample_times[0] = time;
	writer->sample_times[1] = PD_MAX(writer->sample_times[1], time);
}

static bool needs_building(const struct pd_record *record)
{
	return !can_copy(record) || (record->kind == PD_EVENT && !record->binary);
}

/* Nothing has been written yet. */
static void stop_copying(struct writer *writer)
{
	struct pd_data_file *data = &writer->data;

	writer->recording = NULL;
	pd_data_file_release(data);
	pd_data_file_init(data, &writer->to);
}

static bool start_input(struct writer *writer, const struct pd_record *start)
{
	writer->whole_inputs += writer->has_end;
	writer->has_end = false;
	if (!writer->builder)
		return pd_fail(
			writer->data.diag,
			"-b has begun to copy one recording, and another follows it; give each "
			"as a file argument, or pass them through pd-cat first");
	if (writer->recording)
		stop_copying(writer);
	else if (!writer->starts && start->binary && !writer->to.has_several_inputs)
		writer->recording = start->binary->recording;
	writer->starts++;
	return true;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct writer *writer = (struct writer *)sink;

	if (record->kind == PD_START && record->start.was_moved) {
		writer->has_end = false;
		return true;
	}
	if (record->kind == PD_START && !start_input(writer, record))
		return false;
	if (PD_UNLIKELY(writer->builder && writer->recording) && needs_building(record))
		stop_copying(writer);
	if (record->kind == PD_SAMPLE)
		note_time(writer, record->time);
	writer->has_end |= record->kind == PD_END;
	return (!writer->builder || pd_builder_put(writer->builder, record)) &&
	       (!writer->recording || copy_record(writer, record));
}

static bool finish(struct pd_sink *sink)
{
	struct writer *writer = (struct writer *)sink;

	/* Even a recording that was cut before its events has to declare one. */
	if (writer->builder && writer->recording)
		stop_copying(writer);
	if (writer->builder && !pd_builder_finish(writer->builder))
		return false;
	if (writer->sample_times[1] && writer->data.output->can_seek)
		pd_container_add_feature(writer->data.container, PD_FEATURE_SAMPLE_TIME,
					 (struct pd_text){ (char *)writer->sample_times,
							   sizeof(writer->sample_times) });
	return pd_data_file_finish(&writer->data,
				   writer->has_end && writer->whole_inputs + 1 == writer->starts);
}

static void release(struct pd_sink *sink)
{
	struct writer *writer = (struct writer *)sink;

	if (writer->builder)
		pd_builder_free(writer->builder);
	pd_buf_release(&writer->labels);
	pd_map_release(&writer->counter_values);
	pd_data_file_release(&writer->data);
}

struct pd_sink *pd_perfdata_writer_new(const struct pd_writing *writing)
{
	if (writing->output->is_terminal) {
		pd_fail_usage(writing->output->diag,
			      "-b does not write to a terminal; redirect it or give -o FILE");
		return NULL;
	}
	struct writer *writer = PD_NEW(writer);

	writer->sink = (struct pd_sink){ .needs = PD_NEED_FRAMES | PD_NEED_FRACTIONS |
						  PD_NEED_EXTRAS_UNLESS_COPIED,
					 .put = put,
					 .finish = finish,
					 .release = release,
					 .lets_names_pass = true,
					 .is_stream = true };
	writer->to = *writing;
	pd_data_file_init(&writer->data, writing);
	writer->builder = pd_builder_new(&writer->data);
	return &writer->sink;
}
