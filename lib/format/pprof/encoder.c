#include "format/pprof/encoder.h"

#include "base/escape.h"
#include "base/gzip_writer.h"
#include "format/pprof/proto.h"
#include "format/pprof/samples.h"
#include "model/event.h"
#include "model/extras.h"
#include "model/path.h"
#include "profile/ranking.h"

enum {
	MAX_EVENTS = 1024, /* pprof gives every row two values for every event */
};

struct function {
	pd_name symbol;
	uint32_t file; /* a string */
	uint32_t first_line;
};

/* A source line, and the function that it was last in. */
struct encoded_line {
	uint64_t number;
	bool has_number;
	struct function function;
	uint32_t function_id; /* 0 at first */
};

/* Strings, mappings and functions are written to `fields` when first mentioned. */
struct encoder {
	struct pd_profile *profile;
	const struct pd_pprof_sites *sites;
	PD_VEC(pd_name) events; /* in the order of their first samples */
	struct pd_map event_ordinals;
	pd_name default_event;
	bool repeats_samples; /* of that event, in a last type */
	const struct pd_names *names;
	struct pd_output *output;
	struct pd_gzip_writer *gzip;
	struct pd_buf fields;  /* of the profile, not yet compressed */
	struct pd_buf message; /* the location or labels being made */
	struct pd_buf part;    /* a field of that message */
	struct pd_keyset strings, mappings, functions;
	struct pd_arena label_texts;
	PD_VEC(struct pd_text) encoded_labels; /* by the name of their set */
	PD_VEC(struct encoded_line) lines;     /* by srcline */
	bool has_added_calls;
};

static void encoder_release(struct encoder *encoder)
{
	pd_gzip_writer_cleanup(&encoder->gzip);
	pd_buf_release(&encoder->fields);
	pd_buf_release(&encoder->message);
	pd_buf_release(&encoder->part);
	pd_keyset_release(&encoder->strings);
	pd_keyset_release(&encoder->mappings);
	pd_keyset_release(&encoder->functions);
	pd_arena_release(&encoder->label_texts);
	free(encoder->encoded_labels.items);
	free(encoder->events.items);
	free(encoder->lines.items);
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

/* It claims to have its functions, or pprof would seek names in whatever file now has that path. */
static uint32_t mapping_of(struct encoder *encoder, uint32_t number)
{
	size_t known = encoder->mappings.keys.count;
	uint32_t id = 1 + pd_keyset_add(&encoder->mappings, &number, sizeof(number));

	if (id <= known)
		return id;
	const struct pd_pprof_region *region = &encoder->sites->regions.items[number];
	struct pd_build_id_hex build_id = pd_build_id_hex(&region->build_id);
	PD_LOCAL(pd_buf) mapping = { 0 };

	put_number(&mapping, ID, id);
	put_number(&mapping, MAPPING_START, region->start);
	put_number(&mapping, MAPPING_LIMIT, region->end);
	put_number(&mapping, MAPPING_OFFSET, region->offset);
	put_number(&mapping, MAPPING_FILE, string_of_name(encoder, region->path));
	put_number(&mapping, MAPPING_BUILD_ID, string_of(encoder, pd_text_of(build_id.text)));
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	put_number(&mapping, MAPPING_HAS_FILES, region->has_lines);
	put_number(&mapping, MAPPING_HAS_LINES, region->has_lines);
	put_number(&mapping, MAPPING_HAS_INLINED, region->has_lines);
	move_bytes(&encoder->fields, PROFILE_MAPPING, &mapping);
	return id;
}

/* pprof heads its reports with the first mapping, taking it for the program. */
static void put_program(struct encoder *encoder)
{
	PD_EACH (region, encoder->sites->regions) {
		struct pd_text path = pd_name_text(encoder->names, region->path);

		if (path.bytes[0] == '/' && !strstr(path.bytes, ".so") &&
		    !pd_path_is_jit(path, &(int32_t){ 0 }) && !pd_path_is_in_kernel(path)) {
			mapping_of(encoder, region - encoder->sites->regions.items);
			return;
		}
	}
	if (encoder->sites->regions.count)
		mapping_of(encoder, 0);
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
		put_number(&function, FUNCTION_FIRST_LINE, key.first_line);
		move_bytes(&encoder->fields, PROFILE_FUNCTION, &function);
	}
	return id;
}

static struct encoded_line split_srcline(struct encoder *encoder, pd_name name)
{
	struct pd_text srcline = pd_name_text(encoder->names, name);
	const char *colon = memrchr(srcline.bytes, ':', srcline.length);
	struct pd_text file = { srcline.bytes, colon ? (size_t)(colon - srcline.bytes) : 0 };
	struct encoded_line line = { 0 };

	line.has_number =
		colon && pd_parse_decimal(pd_text_after(srcline, file.length + 1), &line.number);
	line.function.file = line.has_number ? string_of(encoder, file) : 0;
	return line;
}

static void put_line(struct encoder *encoder, struct pd_source_frame source)
{
	struct encoded_line *line = PD_SLOT(encoder->lines, source.srcline);

	if (!line->function_id)
		*line = split_srcline(encoder, source.srcline);
	if (!line->function_id || line->function.symbol != source.symbol ||
	    line->function.first_line != source.first_line) {
		line->function =
			(struct function){ source.symbol, line->function.file, source.first_line };
		line->function_id = function_of(encoder, line->function);
	}
	if (line->has_number)
		put_number(&encoder->part, LINE_NUMBER, line->number);
	put_number(&encoder->part, LINE_FUNCTION, line->function_id);
	move_bytes(&encoder->message, LOCATION_LINE, &encoder->part);
}

static void put_location(struct encoder *encoder, uint32_t id)
{
	const struct pd_pprof_site *site = &encoder->sites->all.items[id - 1];
	const struct pd_source_frame *functions = encoder->sites->functions.items + site->first;

	put_number(&encoder->message, ID, id);
	put_number(&encoder->message, LOCATION_MAPPING,
		   mapping_of(encoder, encoder->sites->site_regions.items[id - 1]));
	put_number(&encoder->message, LOCATION_ADDRESS, site->address);
	/* Where stacks have inlined calls, those that they lack were taken out on purpose. */
	if (site->has_added_calls && encoder->sites->has_inlined_frames) {
		put_line(encoder, functions[0]);
	} else {
		encoder->has_added_calls |= site->has_added_calls;
		for (size_t i = site->count; i--;)
			put_line(encoder, functions[i]);
	}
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

static void put_labels(struct encoder *encoder, pd_name all)
{
	struct pd_names *names = encoder->profile->keys->names;
	struct pd_extra extra;

	for (struct pd_text rest = pd_name_text(names, all); pd_take_extra(&rest, &extra);)
		put_label(encoder, pd_intern(names, extra.name),
			  pd_intern_escaped(names, extra.value));
}

/* Rows differ mostly in their stacks, so each set of labels is encoded once. */
static void encode_labels(struct encoder *encoder, const struct pd_pprof_labels *labels)
{
	PD_EACH (set, labels->sets) {
		put_labels(encoder, *set);
		struct pd_text text = pd_buf_text(&encoder->message);

		text.bytes = pd_arena_copy(&encoder->label_texts, text.bytes, text.length);
		*PD_SLOT(encoder->encoded_labels, *set) = text;
		encoder->message.length = 0;
	}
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
	pd_name first = encoder->default_event = pd_default_event(profile);

	encoder->repeats_samples = true;
	PD_EACH (event, encoder->events) {
		struct pd_text name = pd_name_text(encoder->names, *event);
		PD_LOCAL(pd_buf) samples = { 0 };

		pd_put_text(&samples, name);
		pd_put_string(&samples, "_samples");
		put_type(encoder, PROFILE_SAMPLE_TYPE, pd_buf_text(&samples), PD_TEXT(""));
		put_type(encoder, PROFILE_SAMPLE_TYPE, name, pd_profile_unit(profile, *event));
		encoder->repeats_samples &= !pd_text_is(name, "samples");
	}
	/* Go's compiler looks for this name, and pprof cannot open a profile with no type. */
	if (encoder->repeats_samples)
		put_type(encoder, PROFILE_SAMPLE_TYPE, PD_TEXT("samples"), PD_TEXT(""));
	put_type(encoder, PROFILE_PERIOD_TYPE, pd_name_text(encoder->names, first),
		 first ? pd_profile_unit(profile, first) : PD_TEXT(""));
	put_number(&encoder->fields, PROFILE_DEFAULT_TYPE, string_of_name(encoder, first));

	struct pd_tally total =
		first ? pd_profile_event(profile, first)->counted : (struct pd_tally){ 0 };

	if (total.samples) /* the mean, as it varies when a frequency was asked for */
		put_number(&encoder->fields, PROFILE_PERIOD,
			   (total.period + total.samples / 2) / total.samples);
}

static bool list_events(struct encoder *encoder)
{
	const struct pd_profile *profile = encoder->profile;
	size_t count = 0;

	PD_EACH (event, profile->events)
		count += event->has_rows;
	for (uint32_t row = 0; row < profile->self.count && encoder->events.count < count; row++) {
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

static bool flush_fields(struct encoder *encoder)
{
	struct pd_text fields = pd_buf_text(&encoder->fields);

	encoder->fields.length = 0;
	return pd_gzip_writer_put(encoder->gzip, fields) && pd_gzip_writer_finish(encoder->gzip);
}

static void put_locations(struct encoder *encoder)
{
	put_program(encoder);
	for (uint32_t id = 1; id <= encoder->sites->all.count; id++)
		if (encoder->sites->all.items[id - 1].count)
			put_location(encoder, id);
	if (encoder->has_added_calls)
		put_number(&encoder->fields, PROFILE_COMMENT,
			   string_of(encoder, PD_TEXT(ADDED_CALLS_COMMENT)));
}

/* This thread looks up the source lines and encodes the locations, while the others compress. */
static bool put_samples_and_locations(struct encoder *encoder, struct pd_pprof_locations *locations)
{
	struct pd_profile *profile = encoder->profile;
	struct pd_pprof_sites *sites = &locations->sites;
	PD_LOCAL(pd_pprof_samples) samples = { profile,
					       locations,
					       &encoder->event_ordinals,
					       encoder->encoded_labels.items,
					       encoder->default_event,
					       .has_last_value = encoder->repeats_samples };

	pd_pprof_samples_start(&samples);
	do {
		if (!pd_pprof_samples_write(&samples, encoder->output, false))
			return false;
	} while (pd_pprof_sites_find_some_sources(sites));
	put_locations(encoder);
	return pd_pprof_samples_write(&samples, encoder->output, true) && flush_fields(encoder);
}

bool pd_encode_pprof(struct pd_profile *profile, struct pd_pprof_locations *locations,
		     const struct pd_pprof_labels *labels, uint64_t duration, uint64_t date,
		     struct pd_output *output)
{
	const struct pd_pprof_sites *sites = &locations->sites;
	PD_LOCAL(encoder) encoder = {
		.profile = profile, .sites = sites, .names = profile->keys->names, .output = output
	};

	if (!list_events(&encoder))
		return false;
	encoder.gzip = pd_gzip_writer_new(encoder.output, PD_GZIP_QUICK, profile->crew);
	string_of(&encoder, PD_TEXT(""));
	put_types(&encoder);
	put_number(&encoder.fields, PROFILE_DURATION, duration);
	if (date <= INT64_MAX)
		put_number(&encoder.fields, PROFILE_TIME, date);
	if (!flush_fields(&encoder))
		return false;
	encode_labels(&encoder, labels);
	return put_samples_and_locations(&encoder, locations);
}
