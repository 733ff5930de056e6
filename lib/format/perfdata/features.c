#include "format/perfdata/features.h"

#include "format/perfdata/digest.h"
#include "format/perfdata/framer.h"
#include "model/info.h"

#include <inttypes.h>
#include <time.h>

enum {
	BUILD_ID_FIELD_SIZE = 24,
	OLD_PATH_AT = 32, /* in an entry from before the machine field */
};

static const char text_keys[][16] = {
	[PD_FEATURE_HOSTNAME] = PD_INFO_HOSTNAME, [PD_FEATURE_OS_RELEASE] = PD_INFO_OS_RELEASE,
	[PD_FEATURE_VERSION] = "version",         [PD_FEATURE_ARCH] = PD_INFO_ARCH,
	[PD_FEATURE_CPU_DESCRIPTION] = "cpudesc", [PD_FEATURE_CPU_ID] = "cpuid",
};

unsigned pd_text_feature_of(struct pd_text key)
{
	for (unsigned bit = 0; key.length && bit < PD_COUNT(text_keys); bit++)
		if (pd_text_is(key, text_keys[bit]))
			return bit;
	return 0;
}

static struct pd_text take_text(struct pd_cursor *cursor)
{
	struct pd_text padded = pd_take(cursor, pd_take_u32(cursor));

	return pd_text_within(padded.bytes, padded.length);
}

static bool is_path_start(struct pd_text entry, size_t at)
{
	return entry.length > at && (entry.bytes[at] == '/' || entry.bytes[at] == '[');
}

pd_name pd_take_build_id(struct pd_recording *recording, struct pd_text entry)
{
	struct pd_cursor cursor = pd_cursor_over(entry, recording->swap);
	struct {
		struct pd_build_id id;
		uint8_t padding[3];
		pd_name path;
	} key = { 0 };

	pd_take_u32(&cursor);
	unsigned misc = pd_take_u16(&cursor);
	bool has_length = misc & PD_MISC_BUILD_ID_SIZE;
	bool has_machine = has_length || !is_path_start(entry, OLD_PATH_AT);

	pd_take(&cursor, sizeof(uint16_t) + has_machine * sizeof(int32_t));
	struct pd_text field = pd_take(&cursor, BUILD_ID_FIELD_SIZE);

	if (!cursor.left)
		return PD_NONE;
	key.id = pd_build_id_of(field.bytes, has_length ? (uint8_t)field.bytes[PD_BUILD_ID_MAX]
							: PD_BUILD_ID_MAX);
	key.path = pd_intern(recording->names, pd_text_within(cursor.at, cursor.left));
	size_t known = recording->build_ids.keys.count;

	/* Tools list a file that has no id with one of zeros. */
	if (key.path && key.id.length && !pd_build_id_is_gone(&key.id) &&
	    pd_keyset_add(&recording->build_ids, &key, sizeof(key)) == known) {
		struct pd_record *record = pd_recording_announce(recording, PD_BUILD_ID);

		record->file.path = key.path;
		record->file.build_id = key.id;
		record->file.mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	}
	return key.path;
}

static void take_build_id_table(struct pd_recording *recording, struct pd_cursor *table)
{
	while (table->left) {
		struct pd_cursor header = *table;

		pd_take(&header, offsetof(struct perf_event_header, size));
		size_t size = pd_take_u16(&header);
		pd_name path = pd_take_build_id(
			recording, pd_take(table, PD_MAX(size, sizeof(struct perf_event_header))));
		uint64_t listings = pd_map_get(&recording->listings, path) + 1;

		pd_map_set(&recording->listings, path, listings);
		recording->lists_a_path_twice |= path && listings > 1;
	}
}

static void take_event_names(struct pd_recording *recording, struct pd_cursor *cursor)
{
	const struct pd_events *events = &recording->events;
	uint32_t count = pd_take_u32(cursor), attr_size = pd_take_u32(cursor);

	for (uint32_t i = 0; i < count && i < PD_MAX_EVENTS && !cursor->overrun; i++) {
		pd_take(cursor, attr_size);
		uint32_t id_count = pd_take_u32(cursor);
		struct pd_text name = take_text(cursor);
		struct pd_cursor ids = pd_cursor_over(
			pd_take_array(cursor, id_count, sizeof(uint64_t)), cursor->swap);
		struct pd_event *event = pd_map_pointer(&events->by_id, pd_take_u64(&ids));

		if (!event && i < events->list.count)
			event = events->list.items[i];
		if (!cursor->overrun)
			pd_recording_name_event(recording, event, name, PD_NAMED_BY_FEATURE);
	}
}

/* Keys and values in turn. This one has a line NAME,TYPE,CONFIG for each event. */
static void take_simpleperf_names(struct pd_recording *recording, struct pd_text notes)
{
	struct pd_text key, value, line, name, type;
	uint64_t config;

	while (pd_text_split(&notes, '\0', &key) && pd_text_split(&notes, '\0', &value))
		while (pd_text_is(key, "event_type_info") && pd_text_split(&value, '\n', &line))
			if (pd_text_split(&line, ',', &name) && pd_text_split(&line, ',', &type) &&
			    pd_text_is(type, "2") && pd_parse_decimal(line, &config))
				pd_map_set(&recording->simpleperf_names, config,
					   pd_intern(recording->names, name));
}

static void put_command_line(struct pd_buf *value, struct pd_cursor *cursor)
{
	for (uint32_t count = pd_take_u32(cursor); count && !cursor->overrun; count--) {
		pd_put_repeated(value, ' ', !!value->length);
		pd_put_text(value, take_text(cursor));
	}
}

static void put_cpu_count(struct pd_buf *value, struct pd_cursor *cursor)
{
	uint32_t count = pd_take_u32(cursor);

	if (count != PD_UNKNOWN_CPU_COUNT || pd_take_u32(cursor))
		pd_put_decimal(value, count);
}

static void put_wall_clock(struct pd_buf *value, struct pd_cursor *cursor)
{
	pd_take_u32(cursor); /* the version */
	bool is_wall = pd_take_u32(cursor) == CLOCK_REALTIME;
	uint64_t wall = pd_take_u64(cursor), clock = pd_take_u64(cursor);

	if (is_wall)
		clock = wall;
	pd_put_repeated(value, '-', wall < clock); /* TAI is ahead */
	pd_put_seconds(value, wall < clock ? clock - wall : wall - clock);
}

/* The key under which the feature is shown, or NULL. */
static const char *describe(uint64_t bit, struct pd_cursor *cursor, struct pd_buf *value)
{
	switch (bit) {
	case PD_FEATURE_CPU_COUNT:
		put_cpu_count(value, cursor);
		return PD_INFO_CPUS;
	case PD_FEATURE_TOTAL_MEMORY:
		pd_put_decimal(value, pd_take_u64(cursor));
		return "total_mem_kb";
	case PD_FEATURE_COMMAND_LINE:
		put_command_line(value, cursor);
		return "cmdline";
	case PD_FEATURE_CLOCK_DATA:
		put_wall_clock(value, cursor);
		return PD_INFO_WALL_CLOCK;
	default:
		if (bit >= PD_COUNT(text_keys) || !text_keys[bit][0])
			return NULL;
		pd_put_text(value, take_text(cursor));
		return text_keys[bit];
	}
}

/* False if the body is malformed. */
static bool interpret(struct pd_recording *recording, uint64_t bit, struct pd_text body)
{
	struct pd_cursor cursor = pd_cursor_over(body, recording->swap);
	PD_LOCAL(pd_buf) value = { 0 };

	if (bit == PD_FEATURE_TRACING_DATA)
		return pd_trace_formats_add(&recording->formats, body);
	if (bit == PD_FEATURE_BUILD_ID)
		take_build_id_table(recording, &cursor);
	if (bit == PD_FEATURE_EVENT_DESC)
		take_event_names(recording, &cursor);
	const char *key = describe(bit, &cursor, &value);

	if (key && value.length && !cursor.overrun)
		pd_recording_announce_info(recording, key, pd_buf_text(&value));
	return !cursor.overrun;
}

void pd_take_feature(struct pd_recording *recording, uint64_t bit, struct pd_text body,
		     uint64_t offset)
{
	if (bit >= PD_FEATURE_BITS || recording->features[bit].bytes)
		return;
	if (bit == PD_FEATURE_SIMPLEPERF_NOTES)
		take_simpleperf_names(recording, body);
	/* What nothing reads or passes on may be large, as simpleperf's symbol tables are. */
	if (bit > PD_FEATURE_LAST_PORTABLE &&
	    (bit != PD_FEATURE_DIGEST || body.length > PD_MAX_FEATURE_SIZE))
		body.length = 0;
	if (body.length > PD_MAX_FEATURE_SIZE) {
		recording->is_damaged |=
			!pd_damage_at(recording->source, offset,
				      "feature %" PRIu64 " is over the limit of %d MiB", bit,
				      PD_MAX_FEATURE_SIZE >> 20);
		return;
	}
	body.bytes = pd_arena_copy(&recording->arena, body.bytes, body.length);
	recording->features[bit] = body;
	if (body.length && !interpret(recording, bit, body)) {
		recording->is_damaged = true;
		pd_damage_at(recording->source, offset, "feature %" PRIu64 " is malformed", bit);
	}
}
