#include "format/pprof/tables.h"

#include "format/pprof/proto.h"
#include "model/path.h"

#include <inttypes.h>

enum {
	LARGEST_PROFILE = 1 << 30,
	LEAST_ALLOWANCE = 1 << 24,
	ALLOWANCE_FOR_A_BYTE = 256,
	MOST_NAMED = 10,
};

#define AMBIGUOUS UINT64_MAX /* in a map of ids, which otherwise holds places from 1 up */

bool pd_pprof_complain(struct pd_pprof_tables *tables, const char *at, const char *format, ...)
{
	char why[256];

	/* What a cut profile lacks is no news. */
	if (++tables->complaints > MOST_NAMED || tables->is_cut)
		return false;
	PD_PRINT_INTO(why, format);
	pd_say(tables->source->diag, PD_LOSS, "%s: offset 0x%tx: %s", tables->source->name,
	       at - tables->profile.bytes, why);
	return false;
}

bool pd_pprof_spend(struct pd_pprof_tables *tables, const char *at, uint64_t size)
{
	if (size > tables->allowance)
		return pd_fail(tables->source->diag,
			       "%s: offset 0x%tx: the profile expands to over %d times its size",
			       tables->source->name, at - tables->profile.bytes,
			       ALLOWANCE_FOR_A_BYTE);
	tables->allowance -= size;
	return true;
}

bool pd_pprof_ended_well(struct pd_pprof_tables *tables, const struct pd_pprof_walk *walk)
{
	return !walk->fault || pd_pprof_complain(tables, walk->at, "%s", walk->fault);
}

bool pd_pprof_numbers(struct pd_pprof_tables *tables, const struct pd_pprof_walk *field,
		      const char *shape, uint64_t *numbers)
{
	struct pd_pprof_walk walk = pd_pprof_walk_over(field->bytes, shape);

	while (pd_pprof_next_field(&walk))
		numbers[walk.field] = walk.number;
	return pd_pprof_ended_well(tables, &walk);
}

bool pd_pprof_string(struct pd_pprof_tables *tables, const char *at, uint64_t index, pd_name *name)
{
	*name = PD_NONE;
	if (index && index >= tables->strings.count)
		return pd_pprof_complain(tables, at, "the string table has no entry %" PRIu64,
					 index);
	if (index)
		*name = tables->strings.items[index];
	return pd_pprof_spend(tables, at, pd_name_text(tables->names, *name).length);
}

/* The entry's place from 1 up, or 0. */
static size_t find(struct pd_pprof_tables *tables, const char *at, const struct pd_map *ids,
		   const char *what, uint64_t id)
{
	uint64_t place = pd_map_get(ids, id);

	if (place && place != AMBIGUOUS)
		return place;
	pd_pprof_complain(tables, at, "%s %" PRIu64 " is missing or malformed", what, id);
	return 0;
}

static void enter(struct pd_pprof_tables *tables, const char *at, struct pd_map *ids,
		  const char *what, uint64_t id, size_t place)
{
	bool is_taken = pd_map_get(ids, id);

	if (is_taken)
		pd_pprof_complain(tables, at,
				  "there is a second %s %" PRIu64 ", as if profiles had been "
				  "concatenated",
				  what, id);
	pd_map_set(ids, id, is_taken ? AMBIGUOUS : place);
}

const struct pd_pprof_location *pd_pprof_location(struct pd_pprof_tables *tables, const char *at,
						  uint64_t id)
{
	size_t place = find(tables, at, &tables->location_ids, "location", id);

	return place ? &tables->locations.items[place - 1] : NULL;
}

static enum pd_mode mode_of(struct pd_text path)
{
	return pd_path_is_in_kernel(path) ? PD_MODE_KERNEL : PD_MODE_USER;
}

static void add_mapping(struct pd_pprof_tables *tables, const struct pd_pprof_walk *field)
{
	uint64_t numbers[PD_PPROF_FIELDS] = { 0 };
	struct pd_pprof_mapping mapping;
	pd_name file, build_id;

	if (!pd_pprof_numbers(tables, field, PD_PPROF_MAPPING, numbers) ||
	    !pd_pprof_string(tables, field->at, numbers[MAPPING_FILE], &file) ||
	    !pd_pprof_string(tables, field->at, numbers[MAPPING_BUILD_ID], &build_id))
		return;
	struct pd_text path = pd_name_text(tables->names, file);
	/* perf puts a symbol after the kernel's name. */
	bool is_kernel = pd_text_starts(path, pd_name_text(tables->names, PD_KERNEL));

	mapping.path = is_kernel ? PD_KERNEL : pd_or_unknown(file);
	mapping.mode = mode_of(path);
	mapping.has_addresses = numbers[MAPPING_LIMIT];
	if (mapping.path == PD_UNKNOWN ||
	    !pd_build_id_parse(pd_name_text(tables->names, build_id), &mapping.build_id))
		mapping.build_id = (struct pd_build_id){ 0 };
	PD_PUSH(tables->mappings, mapping);
	enter(tables, field->at, &tables->mapping_ids, "mapping", numbers[ID],
	      tables->mappings.count);
}

static void add_function(struct pd_pprof_tables *tables, const struct pd_pprof_walk *field)
{
	uint64_t numbers[PD_PPROF_FIELDS] = { 0 };
	struct pd_pprof_function function;

	if (!pd_pprof_numbers(tables, field, PD_PPROF_FUNCTION, numbers))
		return;
	uint64_t name = numbers[numbers[FUNCTION_NAME] ? FUNCTION_NAME : FUNCTION_SYSTEM_NAME];

	if (!pd_pprof_string(tables, field->at, name, &function.symbol) ||
	    !pd_pprof_string(tables, field->at, numbers[FUNCTION_FILE], &function.file))
		return;
	PD_PUSH(tables->functions, function);
	enter(tables, field->at, &tables->function_ids, "function", numbers[ID],
	      tables->functions.count);
}

static bool add_line(struct pd_pprof_tables *tables, const struct pd_pprof_walk *field,
		     struct pd_pprof_location *location)
{
	uint64_t numbers[PD_PPROF_FIELDS] = { 0 };
	struct pd_pprof_function function = { 0 };
	PD_LOCAL(pd_buf) srcline = { 0 };

	if (!pd_pprof_numbers(tables, field, PD_PPROF_LINE, numbers))
		return false;
	if (numbers[LINE_FUNCTION]) {
		size_t place = find(tables, field->at, &tables->function_ids, "function",
				    numbers[LINE_FUNCTION]);

		if (!place)
			return false;
		function = tables->functions.items[place - 1];
	}
	location->depth++;
	if (function.file) {
		struct pd_text file = pd_name_text(tables->names, function.file);

		if (!pd_pprof_spend(tables, field->at, file.length))
			return false;
		pd_put_text(&srcline, file);
		pd_put_char(&srcline, ':');
		pd_put_decimal(&srcline, numbers[LINE_NUMBER]);
	}
	PD_PUSH(tables->frames,
		(struct pd_frame){ .symbol = function.symbol,
				   .srcline = pd_intern(tables->names, pd_buf_text(&srcline)) });
	return true;
}

static void add_location(struct pd_pprof_tables *tables, const struct pd_pprof_walk *field)
{
	uint64_t numbers[PD_PPROF_FIELDS] = { 0 };
	struct pd_pprof_walk walk = pd_pprof_walk_over(field->bytes, PD_PPROF_LOCATION);
	struct pd_pprof_location location = { .first = tables->frames.count };
	struct pd_pprof_mapping mapping = { .path = PD_UNKNOWN, .mode = PD_MODE_USER };

	while (pd_pprof_next_field(&walk)) {
		numbers[walk.field] = walk.number;
		if (walk.field == LOCATION_LINE && !add_line(tables, &walk, &location))
			return;
	}
	if (!pd_pprof_ended_well(tables, &walk))
		return;
	if (numbers[LOCATION_MAPPING]) {
		size_t place = find(tables, field->at, &tables->mapping_ids, "mapping",
				    numbers[LOCATION_MAPPING]);

		if (!place)
			return;
		mapping = tables->mappings.items[place - 1];
	}
	location.is_mapped = mapping.has_addresses;
	location.depth = PD_MAX(location.depth, 1);
	for (size_t i = 0; i < location.depth; i++) {
		struct pd_frame *frame = PD_SLOT(tables->frames, location.first + i);

		*frame = (struct pd_frame){ .ip = numbers[LOCATION_ADDRESS],
					    .symbol = pd_or_unknown(frame->symbol),
					    .path = mapping.path,
					    .mode = mapping.mode,
					    .inlined = i + 1 < location.depth,
					    .srcline = frame->srcline };
	}
	PD_PUSH(tables->locations, location);
	enter(tables, field->at, &tables->location_ids, "location", numbers[ID],
	      tables->locations.count);
}

/* This first pass also finds how much of the profile is whole. */
static void add_strings(struct pd_pprof_tables *tables)
{
	struct pd_pprof_walk walk = pd_pprof_walk_over(tables->profile, PD_PPROF_PROFILE);

	while (pd_pprof_next_field(&walk))
		if (walk.field == PROFILE_STRING)
			PD_PUSH(tables->strings, pd_intern(tables->names, walk.bytes));
	if (!pd_pprof_ended_well(tables, &walk)) {
		tables->profile.length = walk.at - tables->profile.bytes;
		tables->is_cut = true;
	}
}

static void add_each(struct pd_pprof_tables *tables, unsigned field,
		     void (*add)(struct pd_pprof_tables *, const struct pd_pprof_walk *))
{
	struct pd_pprof_walk walk = pd_pprof_walk_over(tables->profile, PD_PPROF_PROFILE);

	while (!tables->source->diag->failed && pd_pprof_next_field(&walk))
		if (walk.field == field)
			add(tables, &walk);
}

bool pd_pprof_tables_load(struct pd_pprof_tables *tables, struct pd_source *source,
			  struct pd_names *names)
{
	if (source->status.st_size > LARGEST_PROFILE || pd_source_fill(source, LARGEST_PROFILE + 1))
		return pd_fail(source->diag, "%s: the profile is over the limit of %d GiB",
			       source->name, LARGEST_PROFILE >> 30);
	*tables = (struct pd_pprof_tables){
		.source = source,
		.names = names,
		.profile = source->window,
		.is_cut = source->is_cut,
		.allowance =
			LEAST_ALLOWANCE + ALLOWANCE_FOR_A_BYTE * (uint64_t)source->window.length,
	};
	add_strings(tables);
	add_each(tables, PROFILE_MAPPING, add_mapping);
	add_each(tables, PROFILE_FUNCTION, add_function);
	add_each(tables, PROFILE_LOCATION, add_location);
	return !source->diag->failed;
}

void pd_pprof_tables_release(struct pd_pprof_tables *tables)
{
	free(tables->strings.items);
	free(tables->mappings.items);
	free(tables->functions.items);
	free(tables->locations.items);
	free(tables->frames.items);
	pd_map_release(&tables->mapping_ids);
	pd_map_release(&tables->function_ids);
	pd_map_release(&tables->location_ids);
}
