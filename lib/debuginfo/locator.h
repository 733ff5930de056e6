/*
 * locator: finds the file, ELF address, function and source lines for any address of a process.
 *
 * A file is opened when it is first hit, and its DWARF when that is first needed. Answers are
 * cached, and shared between the processes that map the file. Two locators share nothing.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/page_cache.h"
#include "debuginfo/sought_files.h"
#include "debuginfo/symbol_options.h"
#include "debuginfo/unwind/code.h"
#include "model/machine/machine.h"

/* Where and when addresses are looked up. The space is the process's own, or a kernel's. */
struct pd_scope {
	const struct pd_space *space;
	const struct pd_process *process;
	uint64_t time;
};

struct pd_location {
	struct pd_sought_file *file;
	uint64_t elf_address;
	bool has_elf_address;
	struct pd_function function;

	/* Private to the locator. Each answer is computed when it is first needed. */
	pd_name srcline;
	uint32_t innermost_call;
	bool has_innermost_call, has_rule, has_traced_rule;
	uint32_t rule, rule_ahead, traced_rule;
	struct pd_image *image;
};

/* A zeroed struct can be released. Callers may read the first two members. */
struct pd_locator {
	const struct pd_origin *origin;
	struct pd_sought_files files;

	struct pd_symbols *symbols;
	struct pd_jit *jit; /* of this input */
	bool skips_functions;
	struct pd_keyset rules;                   /* a rule's number is its key's, plus one */
	PD_VEC(struct pd_short_rule) short_rules; /* by number */
	PD_VEC(struct pd_opened_file) opened;     /* by a file's index in the machine */
	PD_VEC(struct pd_known_code *) known;
	struct pd_map known_by_file; /* by the index of a sought file that is checked */
	PD_VEC(struct pd_location) locations;
	struct pd_page_cache pages;
	size_t inherited_size, most_learnt; /* from earlier inputs, and in any one; in bytes */
	struct pd_recent_address *recent;
	unsigned recent_shift; /* turns a hash into an index */
	size_t recent_misses;
	bool is_frozen, is_stumped;
};

/*
 * A copy that only reads what the locator has cached, so that several threads may each use one
 * while the locator rests. What is not cached it answers with nothing, and sets `is_stumped`. Ask
 * its locations only for what they already hold.
 */
static inline struct pd_locator pd_locator_frozen(const struct pd_locator *locator)
{
	struct pd_locator copy = *locator;

	copy.is_frozen = true;
	return copy;
}

/* Call it before anything that would add to the caches. True if that must be left undone. */
static inline bool pd_locator_cannot_learn(struct pd_locator *locator)
{
	locator->is_stumped |= locator->is_frozen;
	return locator->is_frozen;
}

/*
 * With `skips_functions`, every function is PD_UNKNOWN and no symbol table is read. Fails if a file
 * or directory given in the options cannot be used.
 */
bool pd_locator_init(struct pd_locator *locator, const struct pd_symbol_options *options,
		     bool skips_functions, struct pd_names *names, struct pd_diag *diag);
/* Whether it is a file that takes longer to read than a table of symbols. */
bool pd_is_long_input(const struct pd_origin *origin);
/* Call it before each input. That input's machine owns `origin`. Files stay open. */
void pd_locator_start(struct pd_locator *locator, const struct pd_origin *origin);
/* Call it after the last input, to make room for the output. Look-ups still work. */
void pd_locator_empty_caches(struct pd_locator *locator);
/* Call it for each PD_MMAP, to have the kernel's symbols read ahead. */
void pd_locator_note_mmap(struct pd_locator *locator, const struct pd_record *mmap);
/* Call it for each PD_EXIT, to free what only that process needed. */
void pd_locator_note_exit(struct pd_locator *locator, const struct pd_record *exit);
/*
 * Call it after each sweep of the machine's files. It starts a new `files` list and returns the old
 * one, which the caller releases.
 */
struct pd_sought_files pd_locator_note_sweep(struct pd_locator *locator,
					     const struct pd_files *files);
/* Adds a file from an old list to the new one, under that path. */
struct pd_sought_file *pd_locator_relist(struct pd_locator *locator,
					 const struct pd_sought_file *file, pd_name path);
void pd_locator_release(struct pd_locator *locator);

/* Borrowed until the next look-up by address. NULL if nothing is mapped there. */
struct pd_location *pd_locate(struct pd_locator *locator, const struct pd_scope *scope,
			      uint64_t address);
/* FILE:LINE or PD_UNKNOWN. */
pd_name pd_location_srcline(struct pd_location *location);
/* Says that its source will be asked about later. */
void pd_location_expect_source(const struct pd_location *location);

/* What it takes to ask about a location's source later. It outlasts the caches. */
struct pd_kept_location {
	struct pd_image *image;
	uint64_t elf_address;
	pd_name function;
	bool has_elf_address;
};

struct pd_kept_location pd_location_keep(const struct pd_location *location);
/* That of an address in the same function, for asking about the source only. It has no file. */
struct pd_location pd_location_near(const struct pd_kept_location *kept, int distance);
/* The first line of the location's function (not of an inlined one), or 0. Not cached. */
uint32_t pd_location_first_line(const struct pd_location *location);

enum pd_contents {
	PD_NO_CODE,
	PD_CODE_AT_HAND,
	PD_GENERATED,
	PD_UNREAD, /* the file is missing, or is not ELF */
};

/* `code` is empty unless the result is PD_CODE_AT_HAND. */
enum pd_contents pd_code_at(struct pd_locator *locator, const struct pd_scope *scope,
			    uint64_t address, struct pd_code *code);
/* Works even if the locator skips functions. */
struct pd_function pd_function_at(struct pd_locator *locator, const struct pd_scope *scope,
				  uint64_t address);
bool pd_is_go_at(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address);
/* The unwinding rule for JIT code, from a jitdump, or NULL. Borrowed until the next call. */
const struct pd_rule *pd_generated_rule_at(struct pd_locator *locator, const struct pd_scope *scope,
					   const struct pd_arch *arch, uint64_t address);
/* What pd_rule_from_x86_code gives, or NULL. It lasts as long as the locator. */
const struct pd_rule *pd_traced_rule_at(struct pd_locator *locator, const struct pd_scope *scope,
					const struct pd_arch *arch, uint64_t pc,
					bool is_after_call);

/* Steps outwards through the functions that were inlined at a location. */
struct pd_inlined {
	struct pd_image *image;
	uint32_t call;
};

/* Whether their names can all be stepped through without learning anything. */
bool pd_location_knows_inlined(const struct pd_location *location);
struct pd_inlined pd_location_inlined(struct pd_location *location);
/*
 * These describe the function that pd_inlined_next returns next. The first gives the FILE:LINE that
 * calls it, or PD_UNKNOWN. The second gives the line where its definition starts, or 0. The
 * innermost function is at the location's srcline. Each outer one is at the call site of the one
 * before it, and the location's own function comes last.
 */
pd_name pd_inlined_site(const struct pd_inlined *inlined);
uint32_t pd_inlined_first_line(const struct pd_inlined *inlined);
/* PD_NONE after the last. */
pd_name pd_inlined_next(struct pd_inlined *inlined);

/*
 * The rest are fast paths for single parts of a location. Call the inline functions, which fall
 * back on the slow ones.
 */

struct pd_address_name {
	pd_name path;                         /* PD_UNKNOWN if nothing is mapped there */
	pd_name symbol;                       /* PD_NONE if unmapped, or not in the expected path */
	const struct pd_sought_file *doubted; /* set if the symbol is PD_UNKNOWN or unchecked */
};

pd_name pd_path_slowly(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address);
struct pd_address_name pd_name_slowly(struct pd_locator *locator, const struct pd_scope *scope,
				      uint64_t address, pd_name expected_path);
/* The rule's number, or 0. */
uint32_t pd_rule_slowly(struct pd_locator *locator, const struct pd_scope *scope,
			const struct pd_arch *arch, uint64_t address);

/* Opens no file. PD_UNKNOWN if nothing is mapped there. */
static inline pd_name pd_path_at(struct pd_locator *locator, const struct pd_scope *scope,
				 uint64_t address)
{
	const struct pd_page_run *run = pd_cached_run(&locator->pages, scope->space, address);

	return run ? run->path : pd_path_slowly(locator, scope, address);
}

/* A name's or a rule's, or 0 if it is not known. `run` may be NULL. */
static inline uint32_t pd_number_in_run(const struct pd_locator *locator,
					const struct pd_page_run *run, enum pd_page_table table,
					uint64_t address)
{
	return run ? pd_page_get(locator->pages.granules.items, run, table, address) : 0;
}

/* NULL for 0. */
static inline const struct pd_rule *pd_rule_numbered(const struct pd_locator *locator,
						     uint32_t number)
{
	return number ? (const struct pd_rule *)locator->rules.keys.items[number - 1].bytes : NULL;
}

/* No symbol, unless it is in the first cache. */
static inline struct pd_address_name pd_cached_name(const struct pd_locator *locator,
						    const struct pd_space *space, uint64_t address)
{
	const struct pd_page_run *run = pd_cached_run(&locator->pages, space, address);

	if (!run)
		return (struct pd_address_name){ 0 };
	return (struct pd_address_name){ run->path,
					 pd_number_in_run(locator, run, PD_PAGE_NAMES, address),
					 NULL };
}

/* Opens no file but that of `expected_path`, if that is set. */
static inline struct pd_address_name pd_name_at(struct pd_locator *locator,
						const struct pd_scope *scope, uint64_t address,
						pd_name expected_path)
{
	struct pd_address_name name = pd_cached_name(locator, scope->space, address);

	if (PD_UNLIKELY(!name.symbol || (expected_path && expected_path != name.path)))
		return pd_name_slowly(locator, scope, address, expected_path);
	return name;
}

/* The rule for unwinding, which lasts as long as the locator. NULL if there is none. */
static inline const struct pd_rule *pd_rule_at(struct pd_locator *locator,
					       const struct pd_scope *scope,
					       const struct pd_arch *arch, uint64_t address)
{
	const struct pd_page_run *run = pd_cached_run(&locator->pages, scope->space, address);
	uint32_t number = pd_number_in_run(locator, run, PD_PAGE_RULES, address);

	if (PD_UNLIKELY(!number))
		number = pd_rule_slowly(locator, scope, arch, address);
	return pd_rule_numbered(locator, number);
}

/*
 * Says that pd_name_in_mapping will be asked about that part of that file, so that its symbols can
 * be loaded meanwhile. False if its names depend on when or where it is mapped, or if it has none.
 */
bool pd_locator_expect_names(struct pd_locator *locator, const struct pd_mapping *mapping,
			     uint64_t time);
/* Uses no cache. The next `ahead` addresses have the same name. */
struct pd_address_name pd_name_in_mapping(struct pd_locator *locator,
					  const struct pd_mapping *mapping, uint64_t address,
					  uint32_t *ahead);

/* For the locator's own files. */
struct pd_image *pd_locator_image(struct pd_locator *locator, const struct pd_scope *scope,
				  const struct pd_mapping *mapping);
/* NULL unless it is cached with its directory. */
struct pd_page_run *pd_locator_filled_run(struct pd_locator *locator, const struct pd_scope *scope,
					  uint64_t address);
/* NULL if there is none that may be written. It opens the file. */
struct pd_page_run *pd_locator_fill_run(struct pd_locator *locator, const struct pd_scope *scope,
					const struct pd_mapping *mapping, uint64_t address);
