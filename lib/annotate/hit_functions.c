#include "annotate/hit_functions.h"

#include "debuginfo/symbols/jit_image.h"
#include "model/path.h"

enum {
	RECENT_FUNCTIONS = 1 << 14
};

/* Where a function lies in one space. */
struct pd_recent_function {
	uint64_t start;
	uint64_t own_start; /* in the function's terms */
	uint32_t size;      /* 0: the slot is free */
	uint32_t version, function;
	pd_name event, symbol, path;
};

static uint32_t number_function(struct pd_hit_functions *functions, struct pd_hit_function function)
{
	struct pd_names *names = functions->names;
	const struct pd_image *image = function.image;
	struct {
		uint64_t start, size, code, source;
		uint32_t event, symbol, dso, kind;
		uint8_t build_id[PD_BUILD_ID_MAX];
	} key;

	memset(&key, 0, sizeof(key));
	key.start = function.start;
	key.size = function.size;
	key.code = (uintptr_t)function.copied_code.bytes;
	key.source = !image ? 0 : (uintptr_t)image->build ?: (uintptr_t)image->table;
	key.event = function.event;
	key.symbol = function.symbol;
	key.dso = function.path ? pd_dso_of(names, function.path) : PD_NONE;
	key.kind = function.address_kind;
	memcpy(key.build_id, function.build_id.bytes, function.build_id.length);

	uint32_t number = pd_keyset_add(&functions->keys, &key, sizeof(key));
	struct pd_hit_function *known = PD_SLOT(functions->all, number);

	if (!known->symbol)
		*known = function;
	if (!known->kcore.path && function.kcore.path) {
		known->kcore = function.kcore;
		known->image = function.image; /* whose shift goes with it */
	}
	/* Of copies of one file, the same is named whichever came first. */
	if (pd_text_compare(pd_name_text(names, function.path), pd_name_text(names, known->path)) <
	    0)
		known->path = function.path;
	return number;
}

/* NULL unless the file there may be the one that gave the frame its name. */
static const struct pd_location *locate(struct pd_locator *locator, struct pd_hit_frame *frame)
{
	const struct pd_location *location = pd_locate(locator, frame->scope, frame->address);

	if (!location || location->function.name == frame->symbol)
		return location;
	/* Once its callees are edited out, a sample is at a return address, which may lie past the
	 * end. */
	if (pd_function_at(locator, frame->scope, frame->address - 1).name == frame->symbol)
		return pd_locate(locator, frame->scope, --frame->address);
	return location->function.is_checked || location->function.name == PD_UNKNOWN ? location
										      : NULL;
}

static bool is_in_kernel(enum pd_file_kind kind)
{
	return kind == PD_FILE_KERNEL || kind == PD_FILE_MODULE || kind == PD_FILE_KSYMBOL;
}

/* Returns the frame's address, in the function's terms. */
static uint64_t describe(struct pd_hit_functions *functions, struct pd_locator *locator,
			 struct pd_hit_frame *frame, struct pd_hit_function *function)
{
	const struct pd_mapping *mapping = pd_space_find(frame->scope->space, frame->address);
	const struct pd_location *location =
		mapping && mapping->file->path == frame->path ? locate(locator, frame) : NULL;

	function->address_kind = PD_RUN_TIME_ADDRESS;
	if (!location)
		return frame->address;
	uint64_t address = frame->address + location->image->shift;

	function->image = location->image;
	function->arch = locator->origin->arch;
	function->recorded = locator->origin->is_regular_file ? locator->origin->written.tv_sec : 0;
	if (location->image->kind != PD_FILE_JIT)
		function->build_id = mapping->file->build_id;
	if (location->has_elf_address) {
		function->address_kind = PD_ELF_ADDRESS;
		address = location->elf_address;
	} else if (location->image->kind == PD_FILE_USER || location->image->kind == PD_FILE_VDSO) {
		function->address_kind = PD_FILE_OFFSET;
		address = pd_key_in_file(mapping, frame->address);
	}
	if (location->function.name != PD_UNKNOWN &&
	    location->function.offset < location->function.size) {
		function->has_extent = true;
		function->start = address - location->function.offset;
		function->size = location->function.size;
	}
	if (is_in_kernel(location->image->kind)) {
		if (!functions->has_sought_kcore)
			functions->kcore = pd_kcore_of(locator->symbols, locator->origin);
		functions->has_sought_kcore = true;
		/* Only the kernel itself is known to be still what ran. */
		if (!functions->kcore.anchor || location->image->kind == PD_FILE_KERNEL)
			function->kcore = functions->kcore;
	}
	struct pd_text code =
		location->image->kind == PD_FILE_JIT && location->function.is_checked
			? pd_jit_code_at(locator->jit, frame->scope->process, mapping->file,
					 frame->address, frame->scope->time)
			: PD_TEXT("");

	if (code.length && code.length == function->size) {
		uint32_t number = pd_keyset_add(&functions->copies, code.bytes, code.length);

		function->copied_code = functions->copies.keys.items[number];
	}
	return address;
}

static __attribute__((noinline)) struct pd_function_place
place_anew(struct pd_hit_functions *functions, struct pd_locator *locator,
	   struct pd_hit_frame frame, struct pd_recent_function *recent)
{
	struct pd_hit_function function = { .event = frame.event,
					    .symbol = frame.symbol,
					    .path = frame.path };
	uint64_t address = frame.scope ? describe(functions, locator, &frame, &function) : 0;
	struct pd_function_place place = { number_function(functions, function), address };

	/* Generated code is replaced in place. */
	if (frame.scope && function.has_extent && function.image->kind != PD_FILE_JIT)
		*recent = (struct pd_recent_function){
			.start = frame.address - (address - function.start),
			.own_start = function.start,
			.size = function.size,
			.version = frame.scope->space->version,
			.function = place.function,
			.event = frame.event,
			.symbol = frame.symbol,
			.path = frame.path,
		};
	return place;
}

struct pd_function_place pd_place_frame(struct pd_hit_functions *functions,
					struct pd_locator *locator,
					const struct pd_hit_frame *frame)
{
	uint32_t version = frame->scope ? frame->scope->space->version : 0;
	struct pd_recent_function *recent =
		&functions->recent[(frame->symbol + pd_hash_u64(version, frame->event)) %
				   RECENT_FUNCTIONS];
	uint64_t offset = frame->address - recent->start;

	if (PD_UNLIKELY(offset >= recent->size || recent->version != version ||
			recent->symbol != frame->symbol || recent->event != frame->event ||
			recent->path != frame->path))
		return place_anew(functions, locator, *frame, recent);
	return (struct pd_function_place){ recent->function, recent->own_start + offset };
}

void pd_hit_functions_start(struct pd_hit_functions *functions)
{
	free(functions->recent); /* each input numbers its spaces anew */
	functions->recent = pd_alloc(RECENT_FUNCTIONS, sizeof(*functions->recent));
	functions->has_sought_kcore = false;
}

void pd_hit_functions_release(struct pd_hit_functions *functions)
{
	PD_EACH (function, functions->all) {
		free(function->visits.items);
		free(function->sampled.items);
	}
	free(functions->all.items);
	pd_keyset_release(&functions->keys);
	pd_keyset_release(&functions->copies);
	free(functions->recent);
}
