#include "format/repack/copier.h"

#include "format/perfdata/parts.h"
#include "format/perfdata/sideband.h"
#include "model/info.h"

enum {
	WORD = sizeof(uint64_t),
	COPIED_STACK = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
	/* These describe the bytes or the samples of the input, or the container makes them. */
	STALE_FEATURES = 1 << PD_FEATURE_BUILD_ID | 1 << PD_FEATURE_EVENT_DESC |
			 1 << PD_FEATURE_AUXTRACE | 1 << PD_FEATURE_STAT |
			 1 << PD_FEATURE_SAMPLE_TIME | 1 << PD_FEATURE_DIRECTORY |
			 1 << PD_FEATURE_COMPRESSED,
};

static bool is_copied(const struct pd_copier *copier, unsigned bit)
{
	/* Tracing data alone says which byte order it has. */
	if (copier->recording->swap)
		return bit == PD_FEATURE_TRACING_DATA;
	/* perf tells this one's version by its length, which a pipe's padding would change. */
	if (bit == PD_FEATURE_CPU_TOPOLOGY)
		return copier->file->output->can_seek;
	return !((uint64_t)STALE_FEATURES >> bit & 1);
}

static void copy_features(struct pd_copier *copier)
{
	for (unsigned bit = 1; bit <= PD_FEATURE_LAST_PORTABLE; bit++) {
		struct pd_text body = copier->recording->features[bit];

		if (!body.bytes || copier->copied_features >> bit & 1 || !is_copied(copier, bit))
			continue;
		copier->copied_features |= UINT64_C(1) << bit;
		pd_container_add_feature(copier->file->container, bit, body);
	}
}

static bool replaces_stack(const struct pd_copier *copier, const struct pd_event *event)
{
	return copier->drops_copied_stacks && event->attr.sample_type & PERF_SAMPLE_STACK_USER;
}

static void add_event(struct pd_copier *copier, const struct pd_event *event)
{
	struct perf_event_attr attr = event->attr;

	if (replaces_stack(copier, event)) {
		attr.sample_type =
			(attr.sample_type & ~(uint64_t)COPIED_STACK) | PERF_SAMPLE_CALLCHAIN;
		attr.sample_regs_user = attr.sample_stack_user = attr.exclude_callchain_user = 0;
	}
	/* perf refuses a whole file for one tracepoint that has no format. */
	if (attr.type == PERF_TYPE_TRACEPOINT &&
	    !pd_trace_formats_find(&copier->recording->formats, attr.config))
		attr.type = PERF_TYPE_RAW;
	pd_data_file_add_event(copier->file, attr, event->ids.items, event->ids.count, event->name);
}

static bool take_event(struct pd_copier *copier)
{
	const struct pd_recording *recording = copier->recording;

	if (pd_data_file_has_started(copier->file))
		return recording->announced_events == copier->event_count ||
		       pd_fail(copier->file->diag,
			       "%s: an event is declared among the samples, which -b cannot write; "
			       "pass it through pd-cat first",
			       recording->source->name);
	copier->event_count = recording->announced_events;
	for (size_t i = 0; i < copier->event_count; i++)
		add_event(copier, recording->events.list.items[i]);
	copy_features(copier);
	return pd_data_file_start(copier->file);
}

/* Only the sample's own counter moves, by its own period, so a dropped one leaves no weight. */
static void put_counters(struct pd_copier *copier, const struct pd_record *record,
			 struct pd_text block)
{
	const struct pd_event *event = record->binary->event;
	struct pd_read_block counters = pd_read_block_of(event, block);
	struct pd_buf *out = copier->file->out;

	pd_put_text(out, block);
	for (size_t i = 0; i < counters.count; i++) {
		char *counter = out->bytes + out->length - block.length + i * counters.stride;
		uint64_t key = pd_counter_key(
			event, PD_LOAD(uint64_t, counter + counters.first_id_at), record->tid);
		uint64_t value = pd_map_get(&copier->counter_values, key);

		if (i == record->binary->counter)
			pd_map_set(&copier->counter_values, key, value += record->sample.period);
		memcpy(counter + counters.first_value_at, &value, WORD);
	}
}

static size_t room_for_chain(const struct pd_parts *parts, struct pd_text bytes)
{
	return PD_MAX_RECORD_SIZE - WORD + pd_part(parts, PD_PART_CHAIN).length +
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
	overwrite(bytes, event->ip_at, &record->sample.ip, WORD);
	overwrite(bytes, event->tid_at, (int32_t[]){ record->pid, record->tid }, WORD);
	overwrite(bytes, event->time_at, &record->time, WORD);
	overwrite(bytes, event->cpu_at, &record->cpu, sizeof(record->cpu));
	overwrite(bytes, event->period_at, &record->sample.period, WORD);
}

static void rewrite_sample(struct pd_copier *copier, const struct pd_record *record)
{
	const struct pd_event *event = record->binary->event;
	struct pd_text bytes = record->binary->bytes;
	struct pd_buf *out = copier->file->out;
	bool replaces = replaces_stack(copier, event);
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
				       sizeof(struct perf_branch_entry) * WORD;
		if (part == PD_PART_READ && pd_event_reads_counters(event))
			put_counters(copier, record, text);
		else if (part == PD_PART_CHAIN && has_new_chain)
			pd_put_chain(out, &record->sample, room_for_chain(&parts, bytes));
		else if (!replaces ||
			 (part != PD_PART_USER_REGISTERS && part != PD_PART_USER_STACK))
			pd_put_text(out, text);
	}
	pd_end_record(out, start);
}

static void put_sample(struct pd_copier *copier, const struct pd_record *record)
{
	const struct pd_binary_origin *origin = record->binary;
	const struct pd_sample *sample = &record->sample;
	struct pd_data_file *file = copier->file;

	if (origin->has_carried_names || sample->symbol || pd_stack_has_names(&sample->stack))
		pd_carried_put(&file->carried, file->out, file->names, record);
	if (record->is_edited || replaces_stack(copier, origin->event) ||
	    pd_event_reads_counters(origin->event) ||
	    origin->event->attr.branch_sample_type & PD_BRANCH_COUNTERS)
		rewrite_sample(copier, record);
	else
		pd_put_text(file->out, origin->bytes);
}

/* The evidence that a build is gone does not survive a rewrite, so the verdict is written. */
static void put_gone_mapping(struct pd_buf *out, struct pd_text bytes)
{
	struct perf_event_header header = pd_header_of(bytes);
	size_t identity_at = sizeof(header) + 4 * WORD;

	header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	pd_put(out, &header, sizeof(header));
	pd_put(out, bytes.bytes + sizeof(header), identity_at - sizeof(header));
	pd_put(out, (uint8_t[3 * WORD]){ PD_BUILD_ID_MAX }, 3 * WORD);
	pd_put_text(out, pd_text_after(bytes, identity_at + 3 * WORD));
}

/* Whether the reader made it of something else that is copied. */
static bool is_derived_info(const struct pd_copier *copier, const struct pd_record *record)
{
	return record->binary &&
	       (!copier->recording->swap || pd_text_is(record->info.key, PD_INFO_THROTTLED));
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

bool pd_copier_put(struct pd_copier *copier, const struct pd_record *record)
{
	struct pd_data_file *file = copier->file;

	if (PD_UNLIKELY(!can_copy(record)))
		return pd_fail(file->diag,
			       "the recording's events cannot hold a record that was made or "
			       "changed here; write lines, and pass those through pd-cat -b");
	if (record->kind == PD_SAMPLE) {
		put_sample(copier, record);
	} else if (record->kind == PD_START) {
		copier->recording = record->binary->recording;

	} else if (record->kind == PD_EVENT) {
		return take_event(copier);
	} else if (record->kind == PD_END ||
		   (record->kind == PD_INFO && is_derived_info(copier, record))) {
		copy_features(copier);
	} else if (record->kind == PD_INFO || record->kind == PD_BUILD_ID ||
		   record->kind == PD_DROPPED) {
		pd_data_file_put_header(file, record);
	} else if (record->kind == PD_MMAP && pd_build_id_is_gone(&record->mmap.build_id) &&
		   pd_header_of(record->binary->bytes).type == PERF_RECORD_MMAP2) {
		put_gone_mapping(file->out, record->binary->bytes);
	} else {
		pd_put_text(file->out, record->binary->bytes);
	}
	return pd_data_file_drain(file);
}

void pd_copier_release(struct pd_copier *copier)
{
	pd_map_release(&copier->counter_values);
}
