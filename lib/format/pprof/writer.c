/* A profile as the gzipped protocol buffer that pprof's profile.proto defines. */
#include "format/format.h"

#include "base/escape.h"
#include "format/pprof/locations.h"
#include "format/pprof/proto.h"
#include "model/event.h"
#include "model/path.h"
#include "profile/ranking.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
	MAX_EVENTS = 1024, /* pprof gives every row two values for every event */
	GZIP_WINDOW = 16 + MAX_WBITS,
	ZLIB_MEMORY = 8,
};

struct function {
	pd_name symbol;
	uint32_t file; /* a string */
};

/* Strings, mappings and functions are written to `fields` when first mentioned. */
struct encoder {
	const struct pd_profile *profile;
	const struct pd_pprof_locations *locations;
	PD_VEC(pd_name) events; /* in the order of their first samples */
	struct pd_map event_ordinals;
	const struct pd_names *names;
	struct pd_output *output;
	z_stream gzip;
	struct pd_buf fields;  /* of the profile, not yet compressed */
	struct pd_buf message; /* the sample or location being made */
	struct pd_buf part;    /* a field of that message */
	struct pd_keyset strings, mappings, functions;
	PD_VEC(bool) is_written; /* by location id */
};

static void encoder_release(struct encoder *encoder)
{
	deflateEnd(&encoder->gzip);
	pd_buf_release(&encoder->fields);
	pd_buf_release(&encoder->message);
	pd_buf_release(&encoder->part);
	pd_keyset_release(&encoder->strings);
	pd_keyset_release(&encoder->mappings);
	pd_keyset_release(&encoder->functions);
	free(encoder->is_written.items);
	free(encoder->events.items);
	pd_map_release(&encoder->event_ordinals);
}

static void put_number(struct pd_buf *out, unsigned field, uint64_t value)
{
	pd_put_varint(out, field << 3);
	pd_put_varint(out, value);
}

/* Leaves `content` empty. */
static void move_bytes(struct pd_buf *out, unsigned field, struct pd_buf *content)
{
	pd_put_varint(out, field << 3 | WIRE_BYTES);
	pd_put_varint(out, content->length);
	pd_put_text(out, pd_buf_text(content));
	content->length = 0;
}

static bool compress_fields(struct encoder *encoder, int flush)
{
	z_stream *gzip = &encoder->gzip;
	struct pd_buf *out = &encoder->output->buf;

	if (flush != Z_FINISH && encoder->fields.length < PD_OUTPUT_BLOCK)
		return true;
	gzip->next_in = (const Bytef *)encoder->fields.bytes;
	gzip->avail_in = encoder->fields.length;
	do {
		gzip->next_out = (Bytef *)pd_buf_room(out, PD_OUTPUT_BLOCK);
		gzip->avail_out = PD_OUTPUT_BLOCK;
		deflate(gzip, flush);
		out->length += PD_OUTPUT_BLOCK - gzip->avail_out;
	} while (!gzip->avail_out);
	encoder->fields.length = 0;
	return pd_output_drain(encoder->output);
}

static uint32_t string_of(struct encoder *encoder, struct pd_text text)
{
	size_t known = encoder->strings.keys.count;
	uint32_t index = pd_keyset_add(&encoder->strings, text.bytes, text.length);

	if (index == known) {
		PD_LOCAL(pd_buf) readable = { 0 };

		pd_put_readable(&readable, text);
		move_bytes(&encoder->fields, PROFILE_STRING, &readable);
	}
	return index;
}

static uint32_t string_of_name(struct encoder *encoder, pd_name name)
{
	return string_of(encoder, pd_name_text(encoder->names, name));
}

/*
 * A resolved line does not say where its file was mapped, so a mapping is only a name. It claims
 * to have its functions, or pprof would look for names in whatever file now has that path.
 */
static uint32_t mapping_of(struct encoder *encoder, pd_name path)
{
	size_t known = encoder->mappings.keys.count;
	uint32_t id = 1 + pd_keyset_add(&encoder->mappings, &path, sizeof(path));

	if (id > known) {
		PD_LOCAL(pd_buf) mapping = { 0 };

		put_number(&mapping, ID, id);
		put_number(&mapping, MAPPING_FILE, string_of_name(encoder, path));
		put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
		move_bytes(&encoder->fields, PROFILE_MAPPING, &mapping);
	}
	return id;
}

/* pprof heads its reports with the first mapping, taking it for the program. */
static void put_program(struct encoder *encoder)
{
	PD_EACH (key, encoder->locations->all.keys) {
		const struct pd_pprof_frame *location = (const void *)key->bytes;
		struct pd_text path = pd_name_text(encoder->names, location->path);

		if (path.bytes[0] == '/' && !strstr(path.bytes, ".so") &&
		    !pd_path_is_jit(path, &(int32_t){ 0 }) && !pd_path_is_in_kernel(path)) {
			mapping_of(encoder, location->path);
			return;
		}
	}
}

static uint32_t function_of(struct encoder *encoder, struct function key)
{
	size_t known = encoder->functions.keys.count;
	uint32_t id = 1 + pd_keyset_add(&encoder->functions, &key, sizeof(key));

	if (id > known) {
		PD_LOCAL(pd_buf) function = { 0 };

		put_number(&function, ID, id);
		put_number(&function, FUNCTION_NAME, string_of_name(encoder, key.symbol));
		put_number(&function, FUNCTION_FILE, key.file);
		move_bytes(&encoder->fields, PROFILE_FUNCTION, &function);
	}
	return id;
}

static void put_line(struct encoder *encoder, const struct pd_pprof_frame *location)
{
	struct pd_text srcline = pd_name_text(encoder->names, location->srcline);
	const char *colon = memrchr(srcline.bytes, ':', srcline.length);
	struct pd_text file = { srcline.bytes, colon ? (size_t)(colon - srcline.bytes) : 0 };
	struct function function = { location->symbol, 0 };
	uint64_t number;

	if (colon && pd_parse_decimal(pd_text_after(srcline, file.length + 1), &number)) {
		function.file = string_of(encoder, file);
		put_number(&encoder->part, LINE_NUMBER, number);
	}
	put_number(&encoder->part, LINE_FUNCTION, function_of(encoder, function));
	move_bytes(&encoder->message, LOCATION_LINE, &encoder->part);
}

static const struct pd_pprof_frame *location_of(const struct encoder *encoder, uint32_t id)
{
	return id ? (const void *)encoder->locations->all.keys.items[id - 1].bytes : NULL;
}

static void put_location(struct encoder *encoder, uint32_t id)
{
	const struct pd_pprof_frame *location = location_of(encoder, id);
	bool *is_written = PD_SLOT(encoder->is_written, id);

	if (*is_written || !location)
		return;
	*is_written = true;
	put_number(&encoder->message, ID, id);
	put_number(&encoder->message, LOCATION_MAPPING, mapping_of(encoder, location->path));
	put_number(&encoder->message, LOCATION_ADDRESS, location->ip);
	for (; location; location = location_of(encoder, location->inlined_into))
		put_line(encoder, location);
	move_bytes(&encoder->fields, PROFILE_LOCATION, &encoder->message);
}

/* As text, since pprof takes a number for a quantity, and drops a zero. */
static void put_label(struct encoder *encoder, pd_name key, pd_name value)
{
	if (!value)
		return;
	put_number(&encoder->part, LABEL_KEY, string_of_name(encoder, key));
	put_number(&encoder->part, LABEL_STRING, string_of_name(encoder, value));
	move_bytes(&encoder->message, SAMPLE_LABEL, &encoder->part);
}

static void put_row(struct encoder *encoder, struct pd_run row, struct pd_tally sum)
{
	const struct pd_keys *keys = encoder->profile->keys;
	struct pd_run locations = pd_key_value(keys, row, keys->stack_at);
	size_t ordinal = pd_map_get(&encoder->event_ordinals, row.names[0]);

	for (size_t i = 0; i < locations.count; i++)
		put_location(encoder, locations.names[i]);
	while (locations.count)
		pd_put_varint(&encoder->part, locations.names[--locations.count]);
	move_bytes(&encoder->message, SAMPLE_LOCATIONS, &encoder->part);

	pd_put_repeated(&encoder->part, 0, 2 * (ordinal - 1));
	pd_put_varint(&encoder->part, sum.samples);
	pd_put_varint(&encoder->part, sum.period);
	pd_put_repeated(&encoder->part, 0, 2 * (encoder->events.count - ordinal));
	move_bytes(&encoder->message, SAMPLE_VALUES, &encoder->part);

	for (size_t key = 0; key < keys->stack_at; key++)
		put_label(encoder, keys->list.items[key].field.name, row.names[1 + key]);
	move_bytes(&encoder->fields, PROFILE_SAMPLE, &encoder->message);
}

static void put_type(struct encoder *encoder, unsigned field, struct pd_text name,
		     struct pd_text unit)
{
	if (!unit.length || pd_text_is(unit, PD_UNIT_NANOSECONDS))
		unit = unit.length ? PD_TEXT("nanoseconds") : PD_TEXT("count");
	put_number(&encoder->message, TYPE_NAME, string_of(encoder, name));
	put_number(&encoder->message, TYPE_UNIT, string_of(encoder, unit));
	move_bytes(&encoder->fields, field, &encoder->message);
}

static void put_types(struct encoder *encoder)
{
	const struct pd_profile *profile = encoder->profile;
	pd_name first = pd_default_event(profile);

	if (!first) /* pprof cannot open a profile with no type */
		put_type(encoder, PROFILE_SAMPLE_TYPE, PD_TEXT("samples"), PD_TEXT(""));
	PD_EACH (event, encoder->events) {
		struct pd_text name = pd_name_text(encoder->names, *event);
		PD_LOCAL(pd_buf) samples = { 0 };

		pd_put_text(&samples, name);
		pd_put_string(&samples, "_samples");
		put_type(encoder, PROFILE_SAMPLE_TYPE, pd_buf_text(&samples), PD_TEXT(""));
		put_type(encoder, PROFILE_SAMPLE_TYPE, name, pd_profile_unit(profile, *event));
	}
	put_type(encoder, PROFILE_PERIOD_TYPE, pd_name_text(encoder->names, first),
		 first ? pd_profile_unit(profile, first) : PD_TEXT(""));
	put_number(&encoder->fields, PROFILE_DEFAULT_TYPE, string_of_name(encoder, first));
}

static bool list_events(struct encoder *encoder)
{
	const struct pd_profile *profile = encoder->profile;

	for (uint32_t row = 0; row < profile->self.count; row++) {
		pd_name event = pd_run_at(&profile->rows, row).names[0];
		struct pd_tally total = pd_profile_event(profile, event)->counted;

		if (pd_map_get(&encoder->event_ordinals, event))
			continue;
		if (encoder->events.count == MAX_EVENTS)
			return pd_fail(encoder->output->diag,
				       "more than %d events have samples, too many for pprof: "
				       "choose some with pd-filter --events",
				       MAX_EVENTS);
		if ((total.samples | total.period) > INT64_MAX)
			return pd_fail(encoder->output->diag,
				       "an event's total is 2^63 or more, which pprof cannot hold");
		PD_PUSH(encoder->events, event);
		pd_map_set(&encoder->event_ordinals, event, encoder->events.count);
	}
	return true;
}

struct pprof_writer {
	struct pd_sink sink;
	struct pd_writing to;
	struct pd_profile *profile;
	struct pd_pprof_locations locations;
	uint64_t first_time, last_time; /* in the input being read */
	uint64_t duration; /* from first sample to last, summed over the earlier inputs */
};

static void end_input(struct pprof_writer *writer)
{
	if (writer->first_time < writer->last_time)
		writer->duration += PD_MIN(writer->last_time - writer->first_time,
					   INT64_MAX - writer->duration);
	writer->first_time = PD_NO_TIME;
	writer->last_time = 0;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pprof_writer *writer = (struct pprof_writer *)sink;

	if (record->kind == PD_START) {
		end_input(writer);
	} else if (record->kind == PD_SAMPLE && record->time != PD_NO_TIME) {
		writer->first_time = PD_MIN(writer->first_time, record->time);
		writer->last_time = PD_MAX(writer->last_time, record->time);
	}
	return writer->profile->sink.put(&writer->profile->sink, record);
}

static bool finish(struct pd_sink *sink)
{
	struct pprof_writer *writer = (struct pprof_writer *)sink;
	struct pd_profile *profile = writer->profile;
	PD_LOCAL(encoder) encoder = { .profile = profile,
				      .locations = &writer->locations,
				      .names = writer->to.names,
				      .output = writer->to.output };

	end_input(writer);
	if (!profile->sink.finish(&profile->sink) || !list_events(&encoder))
		return false;
	if (deflateInit2(&encoder.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, ZLIB_MEMORY,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		pd_out_of_memory();
	string_of(&encoder, PD_TEXT(""));
	put_types(&encoder);
	put_program(&encoder);
	put_number(&encoder.fields, PROFILE_DURATION, writer->duration);
	for (uint32_t row = 0; row < profile->self.count; row++) {
		put_row(&encoder, pd_run_at(&profile->rows, row), profile->self.items[row]);
		if (!compress_fields(&encoder, Z_NO_FLUSH))
			return false;
	}
	return compress_fields(&encoder, Z_FINISH);
}

static void release(struct pd_sink *sink)
{
	pd_profile_free(((struct pprof_writer *)sink)->profile);
	pd_pprof_locations_release(&((struct pprof_writer *)sink)->locations);
}

struct pd_sink *pd_pprof_writer_new(const struct pd_writing *writing)
{
	if (writing->output->is_terminal) {
		pd_fail_usage(writing->output->diag,
			      "pprof is binary: use -o FILE or a pipe, not a terminal");
		return NULL;
	}
	struct pprof_writer *writer = PD_NEW(pprof_writer);
	/* Each key but the stack is a label. */
	struct pd_profile_options options = { .keys = { .implied = "comm,pid,tid,stack",
							.numbering = { pd_write_pprof_locations,
								       &writer->locations } } };

	writer->sink = (struct pd_sink){
		.needs = PD_NEED_NAMES, .put = put, .finish = finish, .release = release
	};
	writer->to = *writing;
	pd_profile_new(&writer->profile, &options, writing->names, writing->output->diag);
	return &writer->sink;
}
