#include "format/perfdata/header.h"

#include "base/file.h"
#include "format/perfdata/container.h"
#include "format/perfdata/features.h"
#include "format/perfdata/framer.h"

#include <inttypes.h>
#include <unistd.h>

enum {
	OLDEST_HEADER_SIZE = offsetof(struct pd_file_header, event_types),
	LARGEST_HEADER_SIZE = 4096,
	EVENT_TYPE_SIZE = 72,
	PLAUSIBLE_FEATURES = 48, /* perf's are below this, and simpleperf's from 128 */
};

/* One file-layout recording. Offsets count from its first byte, which is at `base` in the input. */
struct file {
	struct pd_recording *recording;
	struct pd_text bytes;
	uint64_t base;
	uint64_t extent; /* the highest offset used so far */
	uint64_t id_bytes;
};

static bool is_header_size(uint64_t size)
{
	return size == PD_PIPE_HEADER_SIZE ||
	       (size >= OLDEST_HEADER_SIZE && size <= LARGEST_HEADER_SIZE);
}

static struct pd_file_section take_section(struct pd_cursor *cursor)
{
	uint64_t offset = pd_take_u64(cursor);

	return (struct pd_file_section){ offset, pd_take_u64(cursor) };
}

static bool fits(const struct file *file, struct pd_file_section section)
{
	return !section.size || (section.offset <= file->bytes.length &&
				 section.size <= file->bytes.length - section.offset);
}

/* As much of a section as the file holds. The first that is not whole is reported. */
static struct pd_cursor open_section(struct file *file, struct pd_file_section section,
				     const char *what)
{
	struct pd_recording *recording = file->recording;
	struct pd_text bytes =
		pd_text_after(file->bytes, PD_MIN(section.offset, file->bytes.length));

	if (!fits(file, section) && !recording->is_damaged) {
		recording->is_damaged = true;
		pd_damage_at(recording->source, file->base + file->bytes.length,
			     "the file ends without %s, which should be at 0x%" PRIx64, what,
			     file->base + section.offset);
	}
	bytes.length = PD_MIN(bytes.length, section.size);
	if (bytes.length)
		file->extent = PD_MAX(file->extent, section.offset + bytes.length);
	return pd_cursor_over(bytes, recording->swap);
}

static bool read_attrs(struct file *file, const struct pd_file_header *header)
{
	struct pd_recording *recording = file->recording;
	struct pd_cursor table = open_section(file, header->attrs, "its events");

	if (header->attr_entry_size < PERF_ATTR_SIZE_VER0 + sizeof(struct pd_file_section))
		return pd_damage_at(recording->source, file->base + PD_PIPE_HEADER_SIZE,
				    "the header gives an invalid event size of %" PRIu64,
				    header->attr_entry_size);
	while (table.left >= header->attr_entry_size) {
		struct pd_event *event = pd_recording_add_event(
			recording,
			pd_take(&table, header->attr_entry_size - sizeof(struct pd_file_section)));
		struct pd_cursor ids = open_section(file, take_section(&table), "its sample ids");

		if (!event)
			return false;
		if ((file->id_bytes += ids.left) > file->bytes.length)
			return pd_damage_at(recording->source, file->base + header->attrs.offset,
					    "the events' lists of ids overlap");
		pd_events_add_ids(&recording->events, event, ids);
	}
	return true;
}

static bool is_plausible(const uint64_t words[4])
{
	return !(words[0] >> PLAUSIBLE_FEATURES) && !words[1] && ((uint32_t)words[0] || !words[0]);
}

/* The bitmap is an array of the writer's `long`, whose width only its contents betray. */
static void take_bitmap(struct pd_cursor cursor, uint64_t words[4])
{
	struct pd_cursor again = cursor;

	for (size_t i = 0; i < 4; i++)
		words[i] = pd_take_u64(&cursor);
	if (!cursor.swap || is_plausible(words))
		return;
	for (size_t i = 0; i < 4; i++) {
		words[i] = pd_take_u32(&again);
		words[i] |= (uint64_t)pd_take_u32(&again) << 32;
	}
}

static struct pd_file_section feature_table(const struct pd_file_header *header)
{
	struct pd_file_section table = { header->data.offset + header->data.size, 0 };

	for (size_t i = 0; i < PD_COUNT(header->features); i++)
		table.size +=
			__builtin_popcountll(header->features[i]) * sizeof(struct pd_file_section);
	return table;
}

static void read_features(struct file *file, const struct pd_file_header *header)
{
	static const char what[] = "its features (event names and build-ids among them)";
	struct pd_cursor table = open_section(file, feature_table(header), what);

	for (unsigned bit = 0; bit < PD_FEATURE_BITS; bit++) {
		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;
		struct pd_file_section section = take_section(&table);
		struct pd_cursor body = open_section(file, section, what);

		if (!table.overrun && fits(file, section))
			pd_take_feature(file->recording, bit, pd_take(&body, body.left),
					file->base + section.offset);
	}
}

/* perf gives the data a size only on a clean exit. Without one, a record lies where the table
 * would. */
static bool is_unfinished(const struct file *file, const struct pd_file_header *header)
{
	struct pd_file_section table = feature_table(header);

	if (header->data.size)
		return false;
	if (!table.size)
		return header->data.offset != file->bytes.length;
	if (!fits(file, table))
		return true;
	struct pd_cursor first =
		pd_cursor_over(pd_text_after(file->bytes, table.offset), file->recording->swap);

	return take_section(&first).offset > file->bytes.length;
}

static void read_data_bounds(struct file *file, const struct pd_file_header *header,
			     struct pd_layout *layout)
{
	struct pd_recording *recording = file->recording;
	uint64_t end = header->data.offset + header->data.size;

	layout->may_grow =
		!feature_table(header).size || header->features[0] & 1 << PD_FEATURE_GROWING;
	layout->data_end = file->base + end;
	file->extent = PD_MAX(file->extent, end);
	if (is_unfinished(file, header)) {
		recording->is_damaged = true;
		layout->data_end = PD_TO_THE_END;
		pd_damage_at(recording->source,
			     file->base + offsetof(struct pd_file_header, data.size),
			     "the header gives no data size, so the recorder was killed or is "
			     "still running; reading the records that it wrote");
	} else if (end < header->data.offset || layout->data_end < end) {
		layout->data_end = PD_TO_THE_END - 1;
	} else if (!layout->may_grow && end <= file->bytes.length) {
		read_features(file, header);
	}
	layout->end = file->base + file->extent;
}

static bool read_file_layout(struct pd_recording *recording, uint64_t size,
			     struct pd_layout *layout)
{
	struct pd_source *source = recording->source;
	struct file file = { recording, source->window, source->offset, 0, 0 };
	struct pd_cursor cursor =
		open_section(&file, (struct pd_file_section){ 0, size }, "a whole header");
	struct pd_file_header header = { 0 };

	if (recording->is_damaged)
		return false;
	pd_take(&cursor, PD_PIPE_HEADER_SIZE);
	header.attr_entry_size = pd_take_u64(&cursor);
	header.attrs = take_section(&cursor);
	header.data = take_section(&cursor);
	header.event_types = take_section(&cursor);
	take_bitmap(cursor, header.features);
	if (!read_attrs(&file, &header))
		return false;
	cursor = open_section(&file, header.event_types, "its tracepoint names");
	while (cursor.left >= EVENT_TYPE_SIZE)
		pd_recording_add_event_type(recording, pd_take(&cursor, EVENT_TYPE_SIZE));
	if (header.data.offset < size)
		return pd_damage_at(source, file.base + offsetof(struct pd_file_header, data),
				    "the data offset points inside the header");
	if (header.data.offset > file.bytes.length) {
		open_section(&file, (struct pd_file_section){ header.data.offset, 1 },
			     "its records");
		return false;
	}
	read_data_bounds(&file, &header, layout);
	pd_source_consume(source, header.data.offset);
	return true;
}

bool pd_read_header(struct pd_recording *recording, struct pd_layout *layout)
{
	struct pd_source *source = recording->source;

	*layout = (struct pd_layout){ .data_end = PD_TO_THE_END };
	if (!pd_source_fill(source, PD_PIPE_HEADER_SIZE))
		return pd_damage_at(source, source->offset + source->window.length,
				    "the file ends without a whole header");
	uint64_t size = PD_LOAD(uint64_t, source->window.bytes + sizeof(uint64_t));

	/* The first magic reads the same in both byte orders, so the header's size has to tell. */
	recording->is_first_format = pd_text_starts(source->window, PD_TEXT(PD_MAGIC_V1));
	recording->swap = recording->is_first_format
				  ? !is_header_size(size)
				  : PD_LOAD(uint64_t, source->window.bytes) != PD_MAGIC;
	if (recording->swap)
		size = __builtin_bswap64(size);
	if (!is_header_size(size))
		return pd_damage_at(source, source->offset + sizeof(uint64_t),
				    "the header has an invalid size of %" PRIu64, size);
	if ((size != PD_PIPE_HEADER_SIZE || pd_source_is_plain_file(source)) &&
	    !pd_source_map(source))
		return false;
	if (size != PD_PIPE_HEADER_SIZE)
		return read_file_layout(recording, size, layout);
	pd_source_consume(source, size);
	return true;
}

bool pd_heads_directory(const char *path)
{
	struct pd_diag silent = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_source) source = NULL;
	PD_LOCAL(pd_recording) recording = { 0 };
	struct pd_layout layout;

	if (!pd_source_open_regular(&source, path, &silent))
		return false;
	pd_recording_init(&recording, source, names);
	pd_read_header(&recording, &layout);
	return recording.features[PD_FEATURE_DIRECTORY].bytes;
}

int pd_open_native_file(const char *path, struct pd_file_header *header, struct stat *status)
{
	int fd = pd_open_regular(path, 0, status);

	if (fd < 0 || (pread(fd, header, sizeof(*header), 0) == sizeof(*header) &&
		       header->magic == PD_MAGIC && header->size == sizeof(*header)))
		return fd;
	close(fd);
	return -1;
}
