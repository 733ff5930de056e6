#include "format/repack/data_file.h"

#include "format/perfdata/features.h"
#include "format/perfdata/sideband.h"
#include "model/path.h"

enum {
	ROUND_SIZE = 1 << 20,
	/* perf 6.1 refuses an attr that uses what was reserved in its day. */
	PORTABLE_FLAG_COUNT = 38,
	PORTABLE_BRANCH_TYPES = PD_BRANCH_COUNTERS - 1,
};

void pd_data_file_init(struct pd_data_file *data, const struct pd_writing *writing)
{
	struct pd_output *output = writing->output;

	*data = (struct pd_data_file){ .container = pd_container_new(output),
				       .output = output,
				       .out = &data->early,
				       .marks_rounds = true,
				       .round_end = ROUND_SIZE,
				       .start_flags = PD_START_IN_ORDER,
				       .names = writing->names,
				       .diag = output->diag };
	if (writing->compression_level)
		pd_start_compressing(&data->compressor, writing->compression_level,
				     data->container);
}

void pd_data_file_release(struct pd_data_file *data)
{
	pd_container_free(data->container);
	pd_buf_release(&data->early);
	pd_buf_release(&data->batch);
	ZSTD_freeCCtx(data->compressor);
	pd_carried_writer_release(&data->carried);
	pd_carried_fields_release(&data->fields);
}

static void clear_reserved_fields(struct perf_event_attr *attr)
{
	char *bytes = (char *)attr,
	     *flags = bytes + offsetof(struct perf_event_attr, read_format) + PD_WORD;
	uint64_t kept = (UINT64_C(1) << PORTABLE_FLAG_COUNT) - 1;

	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		kept <<= 64 - PORTABLE_FLAG_COUNT;
	kept &= PD_LOAD(uint64_t, flags);
	memcpy(flags, &kept, PD_WORD);
	memset(bytes + offsetof(struct perf_event_attr, sample_max_stack) + 2, 0, 2);
	memset(bytes + offsetof(struct perf_event_attr, aux_sample_size) + 4, 0, 4);
	attr->branch_sample_type &= PORTABLE_BRANCH_TYPES;
}

void pd_data_file_add_event(struct pd_data_file *data, struct perf_event_attr attr,
			    const uint64_t *ids, size_t id_count, pd_name name)
{
	clear_reserved_fields(&attr);
	pd_container_add_event(data->container, (struct pd_text){ (char *)&attr, sizeof(attr) },
			       ids, id_count, pd_name_text(data->names, name));
}

bool pd_data_file_start(struct pd_data_file *data)
{
	data->out = data->compressor ? &data->batch : &data->output->buf;
	return pd_container_start(data->container, data->start_flags) &&
	       pd_container_put(data->container, pd_buf_text(&data->early));
}

/* The container's own records are not compressed, and must not overtake those that are. */
static void pack(struct pd_data_file *data)
{
	pd_compress(data->compressor, &data->batch, &data->output->buf);
}

static void put_info(struct pd_data_file *data, struct pd_text key, struct pd_text value)
{
	unsigned feature = pd_text_feature_of(key);
	PD_LOCAL(pd_buf) body = { 0 };

	if (feature) {
		pack(data);
		pd_put_feature_string(&body, value);
		pd_container_add_feature(data->container, feature, pd_buf_text(&body));
		return;
	}
	pd_put_info(data->out, key, value);
}

static void put_dropped(struct pd_data_file *data, const struct pd_absent *dropped)
{
	size_t start = pd_begin_update(data->out, PD_UPDATE_DROPPED, 0);

	pd_put_u64(data->out, dropped->samples);
	pd_put_u64(data->out, dropped->period);
	pd_put_update_string(data->out, pd_name_text(data->names, dropped->event));
	pd_end_record(data->out, start);
}

static void put_build_id(struct pd_data_file *data, const struct pd_record *record)
{
	struct pd_text path = pd_name_text(data->names, record->file.path);
	unsigned guess = pd_path_is_in_kernel(path) ? PD_MODE_KERNEL : PD_MODE_USER;

	pack(data);
	if (record->file.build_id.length && path.bytes[0])
		pd_container_add_build_id(data->container,
					  record->file.mode ? record->file.mode : guess,
					  &record->file.build_id, path);
}

void pd_data_file_put_header(struct pd_data_file *data, const struct pd_record *record)
{
	if (record->kind == PD_INFO)
		put_info(data, record->info.key, record->info.value);
	else if (record->kind == PD_DROPPED)
		put_dropped(data, &record->absent);
	else
		put_build_id(data, record);
}

void pd_data_file_put_details(struct pd_data_file *data, uint64_t id, pd_name details)
{
	struct pd_text text = pd_name_text(data->names, details);

	if (text.length >= PD_MAX_UPDATE_VALUE) {
		pd_say(data->diag, PD_LOSS,
		       "-b: an #event line's details are over 64 KiB, and are left out");
		text.length = 0;
	}
	size_t start = pd_begin_update(data->out, PD_UPDATE_DETAILS, id);

	pd_put_text(data->out, text);
	pd_put_char(data->out, 0);
	pd_end_record(data->out, start);
}

void pd_data_file_put_fields(struct pd_data_file *data, const struct perf_event_attr *attr,
			     const struct pd_record *record, struct pd_text fields, uint64_t flags)
{
	const struct pd_user_state *user = &record->sample.stack.user;

	if (user->stack_is_full && user->stack.length < attr->sample_stack_user)
		flags |= PD_FIELDS_FULL_STACK;
	if (fields.length || flags || data->fields.is_in_use)
		pd_carried_fields_put(&data->fields, data->out, (uintptr_t)attr, record, fields,
				      flags);
}

void pd_put_chain(struct pd_buf *out, const struct pd_sample *sample, size_t room)
{
	size_t start = out->length,
	       depth = pd_stack_has_addresses(&sample->stack) ? sample->stack.depth : 0;
	int mode = -1;

	pd_put_u64(out, 0);
	while (depth-- && out->length - start + 2 * PD_WORD <= room) {
		const struct pd_frame *frame = &sample->stack.frames[depth];

		if (frame->inlined)
			continue;
		if (frame->mode != mode)
			pd_put_u64(out, pd_context_of_mode(frame->mode));
		mode = frame->mode;
		pd_put_u64(out, frame->ip);
	}
	memcpy(out->bytes + start, &(uint64_t){ (out->length - start) / PD_WORD - 1 }, PD_WORD);
}

bool pd_data_file_drain(struct pd_data_file *data)
{
	if (data->batch.length >= PD_BATCH_SIZE) {
		data->round_end = 0;
		pack(data);
	}
	uint64_t size = data->output->flushed + data->output->buf.length;

	if (size < data->round_end || !data->marks_rounds)
		return pd_output_drain(data->output);
	pack(data);
	data->round_end = size + ROUND_SIZE;
	return pd_container_end_round(data->container);
}

bool pd_data_file_finish(struct pd_data_file *data, bool is_whole)
{
	pack(data);
	return pd_container_finish(data->container, is_whole);
}
