#include "format/perfdata/container.h"

#include "base/keyset.h"
#include "format/perfdata/sideband.h"

enum {
	MAX_BODY = (PD_MAX_RECORD_SIZE & ~7) - sizeof(struct perf_event_header),
	MAX_PIECE = PD_MAX_UPDATE_VALUE - 4 * sizeof(uint32_t),
	HOST_MACHINE = -1,
};

struct event {
	char attr[PD_PORTABLE_ATTR_SIZE];
	const uint64_t *ids;
	size_t id_count;
	struct pd_text name;
};

struct feature {
	bool is_set;
	struct pd_buf body;
	uint64_t early_offset; /* of a copy that lies before the data; 0 if there is none */
};

struct pd_container {
	struct pd_output *output;
	struct pd_buf *buf; /* the output's */
	bool has_started;
	PD_VEC(struct event) events;
	uint32_t attr_size;
	struct feature features[PD_FEATURE_BITS];
	struct pd_keyset build_ids; /* whole entries */
	struct pd_file_header header;
	struct pd_file_section
		open_table; /* of the last checkpoint, until the data grows over it */
	struct pd_arena arena;
};

struct pd_container *pd_container_new(struct pd_output *output)
{
	struct pd_container *container = PD_NEW(pd_container);

	container->output = output;
	container->buf = &output->buf;
	container->attr_size = PERF_ATTR_SIZE_VER0;
	return container;
}

void pd_container_free(struct pd_container *container)
{
	for (size_t bit = 0; bit < PD_FEATURE_BITS; bit++)
		pd_buf_release(&container->features[bit].body);
	pd_keyset_release(&container->build_ids);
	pd_arena_release(&container->arena);
	free(container->events.items);
	free(container);
}

static uint64_t position(const struct pd_container *container)
{
	return container->output->flushed + container->buf->length;
}

static void pad_to_word(struct pd_buf *buf, uint64_t size)
{
	pd_put_repeated(buf, 0, -size & 7);
}

void pd_put_feature_string(struct pd_buf *body, struct pd_text text)
{
	size_t size = (text.length + 8) & ~(size_t)7;

	pd_put_u32(body, size);
	pd_put_text(body, text);
	pd_put_repeated(body, 0, size - text.length);
}

static void put_feature_pieces(struct pd_buf *buf, unsigned bit, struct pd_text body)
{
	size_t done = 0;

	do {
		size_t start = pd_begin_update(buf, PD_UPDATE_FEATURE, 0);
		size_t size = PD_MIN(body.length - done, (size_t)MAX_PIECE);
		uint32_t head[] = { bit, body.length, done, size };

		pd_put(buf, head, sizeof(head));
		if (size)
			pd_put(buf, body.bytes + done, size);
		pd_end_record(buf, start);
		done += size;
	} while (done < body.length);
}

static void put_feature_record(struct pd_buf *buf, unsigned bit, struct pd_text body)
{
	size_t start = pd_begin_record(buf, PD_RECORD_FEATURE, 0);

	pd_put_u64(buf, bit);
	pd_put_text(buf, body);
	pd_end_record(buf, start);
}

static void put_tracing_record(struct pd_buf *buf, struct pd_text body)
{
	size_t start = pd_begin_record(buf, PD_RECORD_TRACING_DATA, 0);

	pd_put_u32(buf, (body.length + 7) & ~(size_t)7);
	pd_end_record(buf, start);
	pd_put_text(buf, body);
	pad_to_word(buf, body.length);
}

static void stream_feature(struct pd_container *container, unsigned bit)
{
	struct pd_text body = pd_buf_text(&container->features[bit].body);
	bool is_pipe = !container->output->can_seek;

	if (is_pipe && bit == PD_FEATURE_TRACING_DATA)
		put_tracing_record(container->buf, body);
	else if (is_pipe && bit <= PD_FEATURE_LAST_PORTABLE && body.length &&
		 body.length <= MAX_BODY - sizeof(uint64_t))
		put_feature_record(container->buf, bit, body);
	else
		put_feature_pieces(container->buf, bit, body);
}

void pd_container_add_event(struct pd_container *container, struct pd_text attr,
			    const uint64_t *ids, size_t id_count, struct pd_text name)
{
	size_t attr_size = PD_MIN(attr.length, (size_t)PD_PORTABLE_ATTR_SIZE);
	size_t name_size = PD_MIN(name.length, (size_t)PD_MAX_UPDATE_VALUE - 1);
	struct event event = {
		.ids = pd_arena_copy(&container->arena, ids, id_count * sizeof(*ids)),
		.id_count = id_count,
		.name = { pd_arena_copy(&container->arena, name.bytes, name_size), name_size },
	};

	memcpy(event.attr, attr.bytes, attr_size);
	container->attr_size = PD_MAX(container->attr_size, (attr_size + 7) & ~7U);
	PD_PUSH(container->events, event);
}

void pd_container_add_feature(struct pd_container *container, unsigned bit, struct pd_text body)
{
	struct feature *feature = &container->features[bit];

	feature->is_set = true;
	feature->body.length = 0;
	pd_put_text(&feature->body, body);
	if (container->has_started)
		stream_feature(container, bit);
}

void pd_container_add_build_id(struct pd_container *container, unsigned cpumode,
			       const struct pd_build_id *id, struct pd_text path)
{
	PD_LOCAL(pd_buf) entry = { 0 };
	size_t known = container->build_ids.keys.count;

	pd_begin_record(&entry, PD_RECORD_BUILD_ID, cpumode | PD_MISC_BUILD_ID_SIZE);
	pd_put_u32(&entry, HOST_MACHINE);
	pd_put(&entry, id->bytes, sizeof(id->bytes));
	pd_put(&entry, (uint8_t[4]){ id->length }, 4);
	pd_put_record_string(&entry, path);
	pd_end_record(&entry, 0);
	if (pd_keyset_add(&container->build_ids, entry.bytes, entry.length) == known &&
	    container->has_started)
		pd_put_text(container->buf, pd_buf_text(&entry));
}

static void put_attr(const struct pd_container *container, struct pd_buf *buf,
		     const struct event *event)
{
	pd_put(buf, event->attr, sizeof(uint32_t));
	pd_put_u32(buf, container->attr_size);
	pd_put(buf, event->attr + sizeof(uint64_t), container->attr_size - sizeof(uint64_t));
}

static void describe_events(struct pd_container *container)
{
	PD_LOCAL(pd_buf) body = { 0 };

	pd_put_u32(&body, container->events.count);
	pd_put_u32(&body, container->attr_size);
	PD_EACH (event, container->events) {
		put_attr(container, &body, event);
		pd_put_u32(&body, event->id_count);
		pd_put_feature_string(&body, event->name);
		pd_put(&body, event->ids, event->id_count * sizeof(uint64_t));
	}
	pd_container_add_feature(container, PD_FEATURE_EVENT_DESC, pd_buf_text(&body));
}

static size_t ids_per_attr(const struct pd_container *container)
{
	if (container->output->can_seek)
		return SIZE_MAX / 2;
	return (MAX_BODY - container->attr_size) / sizeof(uint64_t);
}

static void put_attr_record(struct pd_container *container, const struct event *event, size_t first)
{
	size_t twin_of = first ? event - container->events.items + 1 : 0;
	size_t start = pd_begin_record(container->buf, PD_RECORD_ATTR, twin_of);
	size_t count = PD_MIN(event->id_count - first, ids_per_attr(container));

	put_attr(container, container->buf, event);
	pd_put(container->buf, event->ids + first, count * sizeof(uint64_t));
	pd_end_record(container->buf, start);
}

/* Ids that overflow a record go to twins of their event, which come last to keep positions. */
static void put_pipe_head(struct pd_container *container)
{
	size_t step = ids_per_attr(container);

	pd_put_u64(container->buf, PD_MAGIC);
	pd_put_u64(container->buf, PD_PIPE_HEADER_SIZE);
	PD_EACH (event, container->events)
		put_attr_record(container, event, 0);
	PD_EACH (event, container->events)
		for (size_t first = step; first < event->id_count; first += step)
			put_attr_record(container, event, first);
}

/* perf refuses, or warns of, a file that lacks these, so every checkpoint must point to them. */
static void put_early_features(struct pd_container *container)
{
	static const unsigned needed[] = { PD_FEATURE_TRACING_DATA, PD_FEATURE_CPU_COUNT,
					   PD_FEATURE_COMPRESSED };

	for (size_t i = 0; i < PD_COUNT(needed); i++) {
		struct feature *feature = &container->features[needed[i]];

		if (!feature->is_set)
			continue;
		feature->early_offset = position(container);
		pd_put_text(container->buf, pd_buf_text(&feature->body));
		pad_to_word(container->buf, feature->body.length);
	}
}

static void put_file_head(struct pd_container *container)
{
	struct pd_file_header *header = &container->header;
	struct pd_file_section ids = { sizeof(*header), 0 };

	header->magic = PD_MAGIC;
	header->size = sizeof(*header);
	header->attr_entry_size = container->attr_size + sizeof(ids);
	pd_put_repeated(container->buf, 0, sizeof(*header));
	PD_EACH (event, container->events)
		pd_put(container->buf, event->ids, event->id_count * sizeof(uint64_t));
	header->attrs.offset = position(container);
	header->attrs.size = container->events.count * header->attr_entry_size;
	PD_EACH (event, container->events) {
		ids = (struct pd_file_section){ ids.offset + ids.size,
						event->id_count * sizeof(uint64_t) };
		put_attr(container, container->buf, event);
		pd_put(container->buf, &ids, sizeof(ids));
	}
	put_early_features(container);
	header->data.offset = position(container);
	memcpy(container->buf->bytes, header, sizeof(*header));
}

static void put_names(struct pd_container *container)
{
	PD_EACH (event, container->events) {
		for (size_t i = 0; i < event->id_count; i += ids_per_attr(container)) {
			size_t start =
				pd_begin_update(container->buf, PD_UPDATE_NAME, event->ids[i]);

			pd_put_text(container->buf, event->name);
			pd_put_char(container->buf, 0);
			pd_end_record(container->buf, start);
		}
	}
}

bool pd_container_start(struct pd_container *container, uint32_t flags)
{
	describe_events(container);
	if (container->output->can_seek)
		put_file_head(container);
	else
		put_pipe_head(container);
	container->has_started = true;
	size_t mark = pd_begin_update(container->buf, PD_UPDATE_START, 0);

	pd_put_u32(container->buf, PD_BINARY_VERSION);
	pd_put_u32(container->buf, flags);
	pd_end_record(container->buf, mark);
	for (unsigned bit = 0; bit < PD_FEATURE_BITS; bit++)
		if (container->features[bit].is_set)
			stream_feature(container, bit);
	/* No mark ends a pipe's features: each version of perf has its own number for that. */
	put_names(container);
	PD_EACH (entry, container->build_ids.keys)
		pd_put_text(container->buf, *entry);
	return pd_output_drain(container->output);
}

bool pd_container_put(struct pd_container *container, struct pd_text records)
{
	pd_put_text(container->buf, records);
	return pd_output_drain(container->output);
}

bool pd_container_end_round(struct pd_container *container)
{
	pd_end_record(container->buf, pd_begin_record(container->buf, PD_RECORD_FINISHED_ROUND, 0));
	return pd_output_drain(container->output);
}

static void list_feature(struct pd_container *container, unsigned bit, uint64_t offset)
{
	container->header.features[bit / 64] |= UINT64_C(1) << bit % 64;
	pd_put_u64(container->buf, offset);
	pd_put_u64(container->buf, container->features[bit].body.length);
}

static void end_data(struct pd_container *container)
{
	container->header.data.size = position(container) - container->header.data.offset;
	memset(container->header.features, 0, sizeof(container->header.features));
}

/* Makes a long round marker of the last checkpoint's table, so that perf can read past it. */
static bool close_table(struct pd_container *container)
{
	struct pd_file_section table = container->open_table;
	struct perf_event_header round = { PD_RECORD_FINISHED_ROUND, 0, table.size };

	container->open_table.size = 0;
	return !table.size ||
	       pd_output_patch(container->output, table.offset, &round, sizeof(round));
}

static bool write_header(struct pd_container *container)
{
	if (!container->output->can_seek)
		return pd_output_flush(container->output);
	return close_table(container) &&
	       pd_output_patch(container->output, 0, &container->header, sizeof(container->header));
}

/*
 * The feature table has to follow the data, where the next records will go. So its first entry is
 * that of bit 0, which perf checks but does not read, and which later makes way for a record
 * header.
 */
static bool checkpoint_with_table(struct pd_container *container)
{
	end_data(container);
	struct pd_file_section table = { position(container), 0 };
	size_t start = container->buf->length;

	pd_put_u64(container->buf, PD_OPEN_TABLE);
	pd_put_u64(container->buf, 0);
	for (unsigned bit = 0; bit <= PD_FEATURE_LAST_PORTABLE; bit++)
		if (container->features[bit].early_offset)
			list_feature(container, bit, container->features[bit].early_offset);
	container->header.features[0] |= 1 << PD_FEATURE_GROWING;
	table.size = position(container) - table.offset;
	memcpy(container->buf->bytes + start + PD_WORD, &table.size, PD_WORD);
	bool is_written = write_header(container);

	container->open_table = table;
	return is_written;
}

bool pd_container_checkpoint(struct pd_container *container)
{
	if (container->output->can_seek)
		return checkpoint_with_table(container);
	return pd_container_end_round(container) && pd_output_flush(container->output);
}

static void tabulate_build_ids(struct pd_container *container)
{
	struct feature *table = &container->features[PD_FEATURE_BUILD_ID];

	table->is_set = container->build_ids.keys.count;
	table->body.length = 0;
	PD_EACH (entry, container->build_ids.keys) {
		pd_put_u32(&table->body, 0); /* in place of the record type */
		pd_put_text(&table->body, pd_text_after(*entry, sizeof(uint32_t)));
	}
}

static void stand_in_for_cpu_count(struct feature *count)
{
	if (count->is_set)
		return;
	count->is_set = true;
	pd_put_u32(&count->body, PD_UNKNOWN_CPU_COUNT);
	pd_put_u32(&count->body, 0);
}

static void put_features(struct pd_container *container)
{
	uint64_t offset = position(container);

	for (unsigned bit = 0; bit < PD_FEATURE_BITS; bit++)
		offset += container->features[bit].is_set * sizeof(struct pd_file_section);
	for (unsigned bit = 0; bit < PD_FEATURE_BITS; bit++) {
		if (container->features[bit].is_set)
			list_feature(container, bit, offset);
		offset += container->features[bit].body.length;
	}
	for (unsigned bit = 0; bit < PD_FEATURE_BITS; bit++)
		pd_put_text(container->buf, pd_buf_text(&container->features[bit].body));
}

bool pd_container_finish(struct pd_container *container, bool is_whole)
{
	if (is_whole)
		pd_end_record(container->buf, pd_begin_update(container->buf, PD_UPDATE_END, 0));
	if (container->output->can_seek) {
		end_data(container);
		tabulate_build_ids(container);
		stand_in_for_cpu_count(&container->features[PD_FEATURE_CPU_COUNT]);
		put_features(container);
	}
	return write_header(container);
}
