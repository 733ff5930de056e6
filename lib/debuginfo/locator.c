/*
 * Three caches lie one behind the other. The pages answer for a stretch of code. The recent
 * addresses lead from one address of one space to its location. The locations are kept by their
 * offset in a file, whichever process mapped it.
 */
#include "debuginfo/locator.h"

#include "debuginfo/symbols/jit_image.h"
#include "debuginfo/symbols/kernel_image.h"
#include "debuginfo/symbols/symbols.h"

enum {
	MAX_LOCATIONS = 1 << 18,
	LONG_INPUT = 4 << 20,     /* bytes */
	ALWAYS_KEPT = 1 << 20,    /* bytes of what earlier inputs have taught */
	KNOWN_FILE_SIZE = 1 << 9, /* roughly, with its two maps */
	/* The table of recent addresses starts small, so that a short input does not pay for it. */
	FEWEST_BITS = 9,
	MOST_BITS = 17,
	GROWTH_BITS = 2,
};

struct pd_opened_file {
	struct pd_image *image;
	struct pd_sought_file *sought;
	struct pd_known_code *known;
};

/* What has been worked out of one file. Inputs share it if the file is checked. */
struct pd_known_code {
	struct pd_map locations; /* by key in the file: an index, plus one */
	uint32_t number;         /* in the page cache */
};

struct pd_recent_address {
	uint64_t address;
	uint32_t version;
	uint32_t location; /* an index, plus one; 0: the slot is free */
};

bool pd_locator_init(struct pd_locator *locator, const struct pd_symbol_options *options,
		     bool skips_functions, struct pd_names *names, struct pd_diag *diag)
{
	*locator = (struct pd_locator){ .skips_functions = skips_functions };
	return pd_symbols_new(&locator->symbols, options, names, diag);
}

static void forget_recent(struct pd_locator *locator, unsigned bits)
{
	free(locator->recent);
	locator->recent = pd_alloc((size_t)1 << bits, sizeof(*locator->recent));
	locator->recent_shift = 64 - bits;
	locator->recent_misses = 0;
}

static void forget_locations(struct pd_locator *locator)
{
	PD_EACH (known, locator->known)
		pd_map_release(&(*known)->locations);
	locator->locations.count = 0;
}

static void forget_files(struct pd_locator *locator)
{
	forget_locations(locator);
	PD_EACH (known, locator->known)
		free(*known);
	locator->known.count = 0;
	pd_map_release(&locator->known_by_file);
	pd_page_cache_release(&locator->pages);
	locator->inherited_size = 0;
}

static size_t known_size(const struct pd_locator *locator)
{
	return locator->known.count * KNOWN_FILE_SIZE + locator->pages.size +
	       locator->locations.count * sizeof(struct pd_location);
}

/* Keeps memory in step with the largest input, however many there are and however they differ. */
static void bound_inheritance(struct pd_locator *locator)
{
	size_t size = known_size(locator);

	locator->most_learnt =
		PD_MAX(locator->most_learnt, size - PD_MIN(size, locator->inherited_size));
	locator->inherited_size = size;
	if (size > ALWAYS_KEPT + locator->most_learnt + locator->most_learnt / 2)
		forget_files(locator);
}

static void forget_spaces(struct pd_locator *locator)
{
	pd_page_cache_forget_spaces(&locator->pages);
	forget_recent(locator, FEWEST_BITS);
}

void pd_locator_start(struct pd_locator *locator, const struct pd_origin *origin)
{
	bound_inheritance(locator);
	forget_spaces(locator);
	locator->opened.count = 0;
	locator->origin = origin;
	pd_jit_cleanup(&locator->jit);
	locator->jit = pd_jit_new(locator->symbols, origin);
}

void pd_locator_empty_caches(struct pd_locator *locator)
{
	forget_files(locator);
	forget_spaces(locator);
	locator->opened.count = 0;
	PD_TRIM(locator->locations);
}

bool pd_is_long_input(const struct pd_origin *origin)
{
	return origin->is_binary && origin->is_regular_file && origin->size >= LONG_INPUT;
}

void pd_locator_note_mmap(struct pd_locator *locator, const struct pd_record *mmap)
{
	const struct pd_file *kernel = locator->origin->kernel;

	if (mmap->mmap.mode == PD_MODE_KERNEL && kernel && pd_is_long_input(locator->origin) &&
	    !locator->skips_functions)
		pd_expect_kernel(locator->symbols, &kernel->build_id);
}

void pd_locator_note_exit(struct pd_locator *locator, const struct pd_record *exit)
{
	if (exit->pid == exit->tid)
		pd_jit_note_exit(locator->jit, exit->pid, exit->time);
}

void pd_locator_release(struct pd_locator *locator)
{
	forget_files(locator);
	free(locator->known.items);
	free(locator->recent);
	free(locator->locations.items);
	free(locator->opened.items);
	pd_keyset_release(&locator->rules);
	free(locator->short_rules.items);
	pd_sought_files_release(&locator->files);
	pd_jit_cleanup(&locator->jit);
	pd_symbols_cleanup(&locator->symbols);
}

struct pd_sought_files pd_locator_note_sweep(struct pd_locator *locator,
					     const struct pd_files *files)
{
	struct pd_sought_files old = locator->files;

	forget_files(locator);
	forget_spaces(locator);
	PD_EACH (opened, locator->opened)
		*opened = (struct pd_opened_file){ .image = opened->image };
	PD_EACH (index, files->unused_indexes)
		if (*index < locator->opened.count)
			locator->opened.items[*index] = (struct pd_opened_file){ 0 };
	locator->files = (struct pd_sought_files){ 0 };
	return old;
}

struct pd_sought_file *pd_locator_relist(struct pd_locator *locator,
					 const struct pd_sought_file *file, pd_name path)
{
	struct pd_sought_file *listed = pd_sought_files_add(&locator->files, path, file->image);

	listed->lacks_debug_info |= file->lacks_debug_info;
	return listed;
}

static struct pd_known_code *known_code_of(struct pd_locator *locator,
					   const struct pd_sought_file *file)
{
	enum pd_file_kind kind = file->image->kind;
	bool is_shared =
		pd_sought_file_is_checked(file) && (kind == PD_FILE_USER || kind == PD_FILE_KERNEL);
	struct pd_known_code *known =
		is_shared ? pd_map_pointer(&locator->known_by_file, file->index) : NULL;

	if (known)
		return known;
	known = PD_NEW(pd_known_code);
	known->number = locator->known.count;
	PD_PUSH(locator->known, known);
	if (is_shared)
		pd_map_set(&locator->known_by_file, file->index, (uintptr_t)known);
	return known;
}

static struct pd_opened_file *open_file(struct pd_locator *locator,
					const struct pd_mapping *mapping, uint64_t time)
{
	struct pd_opened_file *opened = PD_SLOT(locator->opened, mapping->file->index);

	if (opened->sought)
		return opened;
	if (!opened->image)
		opened->image = pd_symbols_open(locator->symbols, mapping, locator->origin, time);
	opened->sought = pd_sought_files_add(&locator->files, mapping->file->path, opened->image);
	opened->known = known_code_of(locator, opened->sought);
	return opened;
}

struct pd_image *pd_locator_image(struct pd_locator *locator, const struct pd_scope *scope,
				  const struct pd_mapping *mapping)
{
	return open_file(locator, mapping, scope->time)->image;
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
static struct pd_function function_at(const struct pd_locator *locator, struct pd_image *image,
				      const struct pd_mapping *mapping, uint64_t address)
{
	const struct pd_names *names = locator->symbols->names;

	if (locator->skips_functions)
		return (struct pd_function){ .name = PD_UNKNOWN,
					     .is_checked = image->trust == PD_CHECKED };
	struct pd_function here = pd_image_function(image, mapping, address);
	bool is_padding = here.name == PD_UNKNOWN ||
			  (!here.valid.back && !here.valid.ahead &&
			   pd_text_starts(pd_name_text(names, here.name), PD_TEXT("0x")));

	if (!is_padding || address + 1 == mapping->end)
		return here;
	struct pd_function next = pd_image_function(image, mapping, address + 1);

	if (!is_signal_return(pd_name_text(names, next.name)))
		return here;
	return (struct pd_function){ .name = next.name, .is_checked = next.is_checked };
}

/* JIT code is replaced in place, so its names hold only for their time and cannot be cached. */
static bool is_fleeting(const struct pd_location *location)
{
	return location->image->kind == PD_FILE_JIT;
}

/* How far such a name can be believed differs from one look-up to the next, too. */
static void name_generated_code(struct pd_locator *locator, const struct pd_scope *scope,
				const struct pd_file *file, uint64_t address,
				struct pd_location *location)
{
	struct pd_image verdict = { .symbols = locator->symbols, .kind = PD_FILE_JIT };

	location->function = pd_jit_function_at(locator->jit, scope->process, file, address,
						scope->time, &verdict);
	if (verdict.advice == location->image->advice)
		return;
	location->image = pd_symbols_keep(locator->symbols, &verdict);
	location->file = pd_sought_files_add(&locator->files, file->path, location->image);
}

static struct pd_location *locate_in_file(struct pd_locator *locator, const struct pd_scope *scope,
					  const struct pd_mapping *mapping, uint64_t address)
{
	struct pd_opened_file *file = open_file(locator, mapping, scope->time);
	struct pd_image *image = file->image;
	uint64_t key = pd_key_in_file(mapping, address),
		 known = pd_map_get(&file->known->locations, key);

	if (!known) {
		struct pd_location new = { .file = file->sought, .image = image };

		new.has_elf_address =
			pd_image_elf_address(image, mapping, address, &new.elf_address);
		PD_PUSH(locator->locations, new);
		pd_map_set(&file->known->locations, key, locator->locations.count);
	}
	struct pd_location *location =
		&locator->locations.items[(known ? known : locator->locations.count) - 1];

	if (is_fleeting(location) && !locator->skips_functions)
		name_generated_code(locator, scope, mapping->file, address, location);
	else if (!known)
		location->function = function_at(locator, image, mapping, address);
	return location;
}

static struct pd_recent_address *recent_slot(const struct pd_locator *locator,
					     const struct pd_space *space, uint64_t address)
{
	uint64_t key = address + ((uint64_t)space->version << 24);

	return &locator->recent[key * PD_SCATTER >> locator->recent_shift];
}

/* A miss for a new location is no sign that the table of recent addresses is too small. */
static void make_room(struct pd_locator *locator)
{
	unsigned bits = 64 - locator->recent_shift;

	if (locator->locations.count >= MAX_LOCATIONS) {
		forget_locations(locator);
		forget_recent(locator, bits);
	} else if (bits < MOST_BITS &&
		   ++locator->recent_misses > ((size_t)1 << bits) + 2 * locator->locations.count) {
		forget_recent(locator, bits + GROWTH_BITS);
	}
}

static struct pd_location *recall_in_file(struct pd_locator *locator,
					  const struct pd_mapping *mapping, uint64_t address)
{
	uint32_t index = mapping->file->index;
	const struct pd_known_code *code =
		index < locator->opened.count ? locator->opened.items[index].known : NULL;
	uint64_t known = code ? pd_map_get(&code->locations, pd_key_in_file(mapping, address)) : 0;

	if (known && !is_fleeting(&locator->locations.items[known - 1]))
		return &locator->locations.items[known - 1];
	locator->is_stumped = true;
	return NULL;
}

/* Not inlined, so that a hit in pd_locate saves no registers. */
static __attribute__((noinline)) struct pd_location *
locate_anew(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	if (!mapping)
		return NULL;
	if (locator->is_frozen)
		return recall_in_file(locator, mapping, address);
	make_room(locator);
	struct pd_location *location = locate_in_file(locator, scope, mapping, address);

	if (!is_fleeting(location))
		*recent_slot(locator, scope->space, address) =
			(struct pd_recent_address){ address, scope->space->version,
						    location - locator->locations.items + 1 };
	return location;
}

struct pd_location *pd_locate(struct pd_locator *locator, const struct pd_scope *scope,
			      uint64_t address)
{
	const struct pd_recent_address *recent = recent_slot(locator, scope->space, address);

	if (recent->address == address && recent->version == scope->space->version &&
	    recent->location)
		return &locator->locations.items[recent->location - 1];
	return locate_anew(locator, scope, address);
}

pd_name pd_path_slowly(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address)
{
	if (!locator->is_frozen)
		return pd_page_cache_find_path(&locator->pages, scope->space, address);
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	return mapping ? mapping->file->path : PD_UNKNOWN;
}

struct pd_page_run *pd_locator_filled_run(struct pd_locator *locator, const struct pd_scope *scope,
					  uint64_t address)
{
	if (locator->is_frozen)
		return NULL;
	pd_page_cache_bound(&locator->pages);
	struct pd_page_run *run = pd_cached_run(&locator->pages, scope->space, address);

	return run && run->stride ? run : NULL;
}

struct pd_page_run *pd_locator_fill_run(struct pd_locator *locator, const struct pd_scope *scope,
					const struct pd_mapping *mapping, uint64_t address)
{
	/* Nothing that is known of JIT code holds long enough to be kept. */
	if (locator->is_frozen || !mapping || mapping->file->kind == PD_FILE_JIT)
		return NULL;
	return pd_page_cache_fill(&locator->pages, scope->space, mapping,
				  open_file(locator, mapping, scope->time)->known->number, address);
}

static bool is_doubtful(struct pd_function function)
{
	return function.name == PD_UNKNOWN || !function.is_checked;
}

struct pd_address_name pd_name_slowly(struct pd_locator *locator, const struct pd_scope *scope,
				      uint64_t address, pd_name expected_path)
{
	struct pd_page_run *run = pd_locator_filled_run(locator, scope, address);
	const struct pd_mapping *mapping = run ? NULL : pd_space_find(scope->space, address);
	struct pd_address_name name = { .path = run       ? run->path
						: mapping ? mapping->file->path
							  : PD_UNKNOWN };

	if (name.path == PD_UNKNOWN || (expected_path && expected_path != name.path))
		return name;
	if (!run)
		run = pd_locator_fill_run(locator, scope, mapping, address);
	if ((name.symbol = pd_number_in_run(locator, run, PD_PAGE_NAMES, address)))
		return name;
	const struct pd_location *location = pd_locate(locator, scope, address);

	if (!location)
		return name;
	name.symbol = location->function.name;
	if (is_doubtful(location->function))
		name.doubted = location->file;
	else if (run && !is_fleeting(location))
		pd_page_set(&locator->pages, run, PD_PAGE_NAMES, address, location->function.valid,
			    name.symbol);
	return name;
}

bool pd_locator_expect_names(struct pd_locator *locator, const struct pd_mapping *mapping,
			     uint64_t time)
{
	/* Its table is being read already, and opening it would wait for that. */
	if (mapping->file->kind != PD_FILE_USER)
		return mapping->file->kind == PD_FILE_KERNEL;
	struct pd_elf_build *build = open_file(locator, mapping, time)->image->build;

	if (!build || !build->files.code)
		return false;
	pd_elf_build_load_ahead(build, locator->symbols->finder->options.crew);
	return true;
}

struct pd_address_name pd_name_in_mapping(struct pd_locator *locator,
					  const struct pd_mapping *mapping, uint64_t address,
					  uint32_t *ahead)
{
	const struct pd_opened_file *file = open_file(locator, mapping, PD_NO_TIME);
	struct pd_function function = function_at(locator, file->image, mapping, address);

	/* The last byte of a gap may take the name of what follows. */
	*ahead = function.name == PD_UNKNOWN ? 0 : function.valid.ahead;
	return (struct pd_address_name){ mapping->file->path, function.name,
					 is_doubtful(function) ? file->sought : NULL };
}

struct pd_function pd_function_at(struct pd_locator *locator, const struct pd_scope *scope,
				  uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);

	if (!mapping || pd_locator_cannot_learn(locator))
		return (struct pd_function){ .name = PD_UNKNOWN };
	struct pd_image *image = pd_locator_image(locator, scope, mapping);

	if (image->kind != PD_FILE_JIT)
		return pd_image_function(image, mapping, address);
	return pd_jit_function_at(locator->jit, scope->process, mapping->file, address, scope->time,
				  &(struct pd_image){ .symbols = locator->symbols });
}
