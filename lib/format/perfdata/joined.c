#include "format/perfdata/joined.h"

#include "format/perfdata/recording.h"

void pd_joined_peek(struct pd_recording *recording)
{
	struct pd_cursor mark = pd_cursor_over(recording->source->window, recording->swap);
	uint32_t type = pd_take_u32(&mark);

	pd_take_u32(&mark);
	uint64_t kind = pd_take_u64(&mark);

	pd_take(&mark, PD_WORD + sizeof(uint32_t)); /* the id and the version */
	recording->joined.is_in_use = type == PD_RECORD_EVENT_UPDATE && kind == PD_UPDATE_START &&
				      pd_take_u32(&mark) & PD_START_JOINED;
}

static void take_part(struct pd_recording *recording, struct pd_cursor *value)
{
	struct pd_joined *joined = &recording->joined;
	bool follows_whole_one = pd_take_u64(value);

	if (!joined->has_part) {
		/* This settles the names. Each part announces the events that it had. */
		pd_recording_announce_events(recording, false);
		recording->announced.count = 0;
	} else {
		if (follows_whole_one && !recording->is_damaged)
			pd_recording_announce(recording, PD_END);
		pd_recording_announce(recording, PD_START);
	}
	joined->has_part = joined->starts_part = true;
	joined->kernel.is_worn = pd_take_u64(value);
	joined->kernel.start = pd_take_u64(value);
	joined->kernel.length = pd_take_u64(value);
	joined->kernel.shift = pd_take_u64(value);
	pd_map_release(&joined->true_ids);
}

static void take_alias(struct pd_joined *joined, struct pd_cursor *value)
{
	uint32_t written = pd_take_u32(value);

	pd_map_set(&joined->true_ids, written, pd_take_u32(value));
}

static void take_build_id(struct pd_recording *recording, struct pd_cursor *value)
{
	struct pd_text id = pd_take(value, pd_take_u8(value)), path = pd_take_string(value);

	if (value->overrun)
		return;
	struct pd_record *record = pd_recording_announce(recording, PD_BUILD_ID);

	record->file.build_id = pd_build_id_of(id.bytes, id.length);
	record->file.path = pd_intern(recording->names, path);
}

static bool take_mapping(struct pd_recording *recording, struct pd_cursor value)
{
	bool has_stand_in = pd_take_u64(&value);
	struct pd_cursor header = value;
	uint32_t type = pd_take_u32(&header);

	pd_take_u16(&header);
	if (pd_take_u16(&header) != value.left || header.overrun || !recording->events.list.count ||
	    (type != PERF_RECORD_MMAP2 && type != PERF_RECORD_KSYMBOL))
		return false;
	recording->joined.inner = pd_take(&value, value.left);
	recording->joined.hides_next = has_stand_in;
	return true;
}

bool pd_joined_take_update(struct pd_recording *recording, uint64_t kind, struct pd_cursor value)
{
	if (!recording->joined.is_in_use)
		return false;
	if (kind == PD_UPDATE_MAPPING)
		return take_mapping(recording, value);
	if (kind == PD_UPDATE_PART)
		take_part(recording, &value);
	else if (kind == PD_UPDATE_ALIAS)
		take_alias(&recording->joined, &value);
	else
		take_build_id(recording, &value);
	return !value.overrun;
}

static void restore_id(const struct pd_joined *joined, int32_t *id)
{
	*id = (int32_t)(pd_map_get(&joined->true_ids, (uint32_t)*id) ?: (uint32_t)*id);
}

static uint64_t true_address(const struct pd_kernel_disguise *kernel, uint64_t address)
{
	return address - kernel->shift - kernel->start < kernel->length ? address - kernel->shift
									: address ^ PD_NOWHERE_BIT;
}

bool pd_joined_restore(const struct pd_joined *joined, struct pd_record *record)
{
	struct pd_sample *sample = &record->sample;

	if (record->kind == PD_START)
		return true;
	record->binary = NULL;
	restore_id(joined, &record->pid);
	restore_id(joined, &record->tid);
	if (record->kind == PD_FORK || record->kind == PD_EXIT) {
		restore_id(joined, &record->parent.pid);
		restore_id(joined, &record->parent.tid);
	}
	if (record->kind == PD_SAMPLE && joined->kernel.is_worn && sample->mode == PD_MODE_KERNEL)
		sample->ip = true_address(&joined->kernel, sample->ip);
	return joined->has_part;
}
