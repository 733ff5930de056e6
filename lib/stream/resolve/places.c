#include "stream/resolve/places.h"

/* One image's DWARF, which all inputs share. */
struct pd_binary {
	struct pd_image *image;
	struct pd_cfi *cfi;
	struct pd_debug_info *debug_info;
};

struct pd_opened_file {
	struct pd_binary *binary;
	struct pd_file_gaps *gaps;
	const struct pd_file *jitdump;
	struct pd_map places; /* by offset: an index into `all`, plus one */
};

void pd_places_clear(struct pd_places *places)
{
	PD_EACH (file, places->files)
		pd_map_release(&file->places);
	places->all.count = 0;
}

void pd_places_start(struct pd_places *places, const struct pd_origin *origin)
{
	pd_places_clear(places);
	places->files.count = 0;
	places->origin = origin;
	*PD_SLOT(places->rules, 0) = NULL;
}

static void free_binary(struct pd_binary *binary)
{
	pd_cfi_cleanup(&binary->cfi);
	pd_debug_info_cleanup(&binary->debug_info);
	free(binary);
}

void pd_places_release(struct pd_places *places)
{
	pd_places_clear(places);
	for (size_t i = 0; i < places->binaries.capacity; i++)
		if (places->binaries.slots[i].value)
			free_binary((struct pd_binary *)(uintptr_t)places->binaries.slots[i].value);
	pd_map_release(&places->binaries);
	pd_map_release(&places->rule_numbers);
	free(places->rules.items);
	free(places->files.items);
	free(places->all.items);
	if (places->symbols)
		pd_symbols_free(places->symbols);
}

static struct pd_binary *binary_of(struct pd_places *places, struct pd_image *image)
{
	struct pd_binary *binary = pd_map_pointer(&places->binaries, (uintptr_t)image);

	if (!binary) {
		binary = PD_NEW(pd_binary);
		binary->image = image;
		pd_map_set(&places->binaries, (uintptr_t)image, (uintptr_t)binary);
	}
	return binary;
}

/* A runtime may map its jitdump after its first code has run, and another after an exec. */
static bool has_new_jitdump(const struct pd_opened_file *opened, const struct pd_process *process,
			    const struct pd_file *file)
{
	return file->kind == PD_FILE_JIT && process->pid == file->first_pid && process->jitdump &&
	       process->jitdump != opened->jitdump;
}

static struct pd_opened_file *open_file(struct pd_places *places, const struct pd_process *process,
					const struct pd_mapping *mapping, uint64_t time)
{
	struct pd_opened_file *opened = PD_SLOT(places->files, mapping->file->index);

	if (opened->binary && !has_new_jitdump(opened, process, mapping->file))
		return opened;
	struct pd_image *image =
		pd_symbols_open(places->symbols, mapping, process->jitdump, places->origin, time);

	pd_map_release(&opened->places);
	opened->jitdump = process->jitdump;
	opened->binary = binary_of(places, image);
	opened->gaps = pd_gaps_of_file(places->gaps, mapping->file->path, image);
	return opened;
}

static bool is_signal_return(struct pd_text symbol)
{
	return pd_text_is(symbol, "__restore_rt") || pd_text_is(symbol, "__restore") ||
	       pd_text_is(symbol, "__kernel_rt_sigreturn") ||
	       pd_text_is(symbol, "__kernel_sigreturn");
}

/*
 * A signal handler returns to the first byte of a function that never called it. The padding
 * before that function, where callers are looked up, therefore takes its name.
 */
static struct pd_naming name_at(struct pd_places *places, struct pd_image *image,
				const struct pd_mapping *mapping, uint64_t address, uint64_t time)
{
	if (places->skips_symbols)
		return (struct pd_naming){ .symbol = PD_UNKNOWN,
					   .is_checked = pd_image_trust(image) == PD_CHECKED };
	struct pd_naming here = pd_image_symbol(image, mapping, address, time);
	bool is_padding = here.symbol == PD_UNKNOWN ||
			  (!here.reach.back && !here.reach.ahead &&
			   pd_text_starts(pd_name_text(places->names, here.symbol), PD_TEXT("0x")));

	if (!is_padding || address + 1 == mapping->end)
		return here;
	struct pd_naming next = pd_image_symbol(image, mapping, address + 1, time);

	next.reach = (struct pd_reach){ 0 };
	return is_signal_return(pd_name_text(places->names, next.symbol)) ? next : here;
}

uint32_t pd_places_find(struct pd_places *places, const struct pd_process *process,
			const struct pd_mapping *mapping, uint64_t address, uint64_t time)
{
	struct pd_opened_file *file = open_file(places, process, mapping, time);
	struct pd_image *image = file->binary->image;
	uint64_t key = pd_place_key(mapping, address), known = pd_map_get(&file->places, key);

	if (known) {
		if (places->all.items[known - 1].is_fleeting)
			places->all.items[known - 1].name =
				name_at(places, image, mapping, address, time);
		return known - 1;
	}
	struct pd_place place = {
		.name = name_at(places, image, mapping, address, time),
		.is_fleeting = pd_image_changes_over_time(image),
		.gaps = file->gaps,
		.binary = file->binary,
	};

	place.has_elf_address = pd_image_elf_address(image, mapping, address, &place.elf_address);
	PD_PUSH(places->all, place);
	pd_map_set(&file->places, key, places->all.count);
	return places->all.count - 1;
}

static Elf *find_debug_file(void *image)
{
	return pd_image_debug(image);
}

static uint32_t number_of(struct pd_places *places, const struct pd_rule *rule)
{
	if (rule && !pd_map_get(&places->rule_numbers, (uintptr_t)rule)) {
		pd_map_set(&places->rule_numbers, (uintptr_t)rule, places->rules.count);
		PD_PUSH(places->rules, rule);
	}
	return pd_map_get(&places->rule_numbers, (uintptr_t)rule);
}

uint32_t pd_place_rule(struct pd_places *places, struct pd_place *place, const struct pd_arch *arch)
{
	struct pd_binary *binary = place->binary;

	if (place->has_rule || !place->has_elf_address)
		return place->rule;
	if (!binary->cfi)
		binary->cfi =
			pd_cfi_new(pd_image_code(binary->image), find_debug_file, binary->image);
	place->rule = number_of(
		places, pd_cfi_rule(binary->cfi, arch, place->elf_address, &place->rule_ahead));
	place->has_rule = true;
	return place->rule;
}

static struct pd_debug_info *debug_info_of(struct pd_binary *binary)
{
	if (!binary->debug_info) {
		Elf *debug = pd_image_debug(binary->image);

		binary->debug_info = pd_debug_info_new(
			debug, debug ? pd_image_debug_supplement(binary->image) : NULL);
	}
	return binary->debug_info;
}

pd_name pd_place_srcline(struct pd_places *places, struct pd_place *place)
{
	if (place->srcline)
		return place->srcline;
	PD_LOCAL(pd_buf) line = { 0 };
	struct pd_debug_info *info = debug_info_of(place->binary);
	bool found = place->has_elf_address && pd_debug_info_line(info, place->elf_address, &line);

	place->gaps->lacks_debug_info |= pd_debug_info_is_empty(info);
	place->srcline = found ? pd_intern(places->names, pd_buf_text(&line)) : PD_UNKNOWN;
	return place->srcline;
}

struct pd_inlined pd_place_inlined(struct pd_place *place)
{
	if (!place->has_elf_address)
		return (struct pd_inlined){ .call = PD_NO_CALL };
	struct pd_debug_info *info = debug_info_of(place->binary);

	if (!place->has_innermost_call)
		place->innermost_call = pd_debug_info_innermost(info, place->elf_address);
	place->has_innermost_call = true;
	return (struct pd_inlined){ info, place->innermost_call };
}

pd_name pd_inlined_next(struct pd_places *places, struct pd_inlined *inlined)
{
	if (inlined->call == PD_NO_CALL)
		return PD_NONE;
	struct pd_inlined_call *call = pd_debug_info_call(inlined->info, inlined->call);

	inlined->call = call->outer;
	if (call->note)
		return call->note;
	if (!call->name[0])
		call->note = PD_UNKNOWN;
	else if (call->is_mangled)
		call->note = pd_symbols_demangle(places->symbols, call->name);
	else
		call->note = pd_intern(places->names, pd_text_of(call->name));
	return call->note;
}
