/*
 * locator: the file, ELF address, function and source lines at any address of a process.
 *
 * A file is opened when it is first hit, and its DWARF when that is first asked for. Answers are
 * cached, and shared between the processes that map a file. Two locators share nothing.
 */
#pragma once

#include "base/diag.h"
#include "debuginfo/page_cache.h"
#include "debuginfo/symbol_options.h"
#include "debuginfo/unwind/code.h"
#include "model/machine/machine.h"

/* Where and when addresses are looked up. The space is the process's own, or a kernel's. */
struct pd_scope {
	const struct pd_space *space;
	const struct pd_process *process;
	uint64_t time;
};

/* A path and what was found for it. Those that share a fault are one, also across inputs. */
struct pd_sought_file {
	uint32_t index; /* in the locator's `files` */
	pd_name path;
	bool lacks_debug_info; /* set once a source line has been asked for */
	const struct pd_image *image;
};

struct pd_sought_files {
	struct pd_sought_file **items;
	size_t count, capacity;
};

struct pd_location {
	struct pd_sought_file *file;
	uint64_t elf_address;
	bool has_elf_address;
	struct pd_function function;

	/* The locator's own. Each answer is worked out when it is first asked for. */
	pd_name srcline;
	uint32_t innermost_call;
	bool has_innermost_call, has_rule, has_traced_rule;
	uint32_t rule, rule_ahead, traced_rule;
	struct pd_image *image;
};

/* All zeros can be released. Callers may read the first two members. */
struct pd_locator {
	const struct pd_origin *origin;
	struct pd_sought_files files;

	struct pd_symbols *symbols;
	struct pd_jit *jit; /* of this input */
	bool skips_functions;
	struct pd_keyset file_keys;
	struct pd_keyset rules;               /* a rule's number is its key's, plus one */
	PD_VEC(struct pd_opened_file) opened; /* by a file's index in the machine */
	PD_VEC(struct pd_location) locations;
	struct pd_page_cache pages;
	struct pd_recent_address *recent;
	unsigned recent_shift; /* of a hash, to make it an index */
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
 * With `skips_functions` all are PD_UNKNOWN, and no symbol table is read. Fails if a file or folder
 * named in the options cannot be used.
 */
bool pd_locator_init(struct pd_locator *locator, const struct pd_symbol_options *options,
		     bool skips_functions, struct pd_names *names, struct pd_diag *diag);
/* Call it before each input, whose machine owns the origin. Files stay open. */
void pd_locator_start(struct pd_locator *locator, const struct pd_origin *origin);
/* Call it for each PD_EXIT, so that what only that process needed can go. */
void pd_locator_note_exit(struct pd_locator *locator, const struct pd_record *exit);
/*
 * Call it after each sweep of the machine's files. It starts a new list of sought files, and the
 * caller frees those of the old one.
 */
struct pd_sought_files pd_locator_note_sweep(struct pd_locator *locator,
					     const struct pd_files *files);
/* Lists a file of an old list again, under that path. */
struct pd_sought_file *pd_locator_relist(struct pd_locator *locator,
					 const struct pd_sought_file *file, pd_name path);
void pd_locator_release(struct pd_locator *locator);

/* Borrowed until the next look-up by address. NULL if nothing is mapped there. */
struct pd_location *pd_locate(struct pd_locator *locator, const struct pd_scope *scope,
			      uint64_t address);
/* FILE:LINE or PD_UNKNOWN. */
pd_name pd_location_srcline(struct pd_location *location);
/* Where the definition of its function, not of an inlined one, starts; or 0. Not cached. */
uint32_t pd_location_first_line(const struct pd_location *location);

enum pd_contents {
	PD_NO_CODE,
	PD_CODE_AT_HAND,
	PD_GENERATED,
	PD_UNREAD, /* the file is missing, or is not ELF */
};

/* `code` is empty unless it is at hand. */
enum pd_contents pd_code_at(struct pd_locator *locator, const struct pd_scope *scope,
			    uint64_t address, struct pd_code *code);
/* Even if the locator skips functions. */
struct pd_function pd_function_at(struct pd_locator *locator, const struct pd_scope *scope,
				  uint64_t address);
bool pd_is_go_at(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address);
/* For generated code, from a jitdump; or NULL. Borrowed until the next call. */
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
 * Of the function that pd_inlined_next gives next: the FILE:LINE that calls it, or PD_UNKNOWN; and
 * the line where its definition starts, or 0. The innermost function is at the location's srcline,
 * and each of the others, the location's own last, is at the site of the one before.
 */
pd_name pd_inlined_site(const struct pd_inlined *inlined);
uint32_t pd_inlined_first_line(const struct pd_inlined *inlined);
/* PD_NONE after the last. */
pd_name pd_inlined_next(struct pd_inlined *inlined);

bool pd_sought_file_is_checked(const struct pd_sought_file *file);
/* Why its addresses may have no name or an unchecked one, and what would mend that. Or "". */
const char *pd_sought_file_advice(const struct pd_sought_file *file);

/*
 * The rest gives single parts of a location, mostly in a few loads. Call the inline functions; they
 * call the slow ones.
 */

struct pd_address_name {
	pd_name path;                         /* PD_UNKNOWN if nothing is mapped there */
	pd_name symbol;                       /* PD_NONE if nothing is, or not the expected path */
	const struct pd_sought_file *doubted; /* set if the symbol is PD_UNKNOWN or unchecked */
};

pd_name pd_path_slowly(struct pd_locator *locator, const struct pd_scope *scope, uint64_t address);
struct pd_address_name pd_name_slowly(struct pd_locator *locator, const struct pd_scope *scope,
				      uint64_t address, pd_name expected_path);
const struct pd_rule *pd_rule_slowly(struct pd_locator *locator, const struct pd_scope *scope,
				     const struct pd_arch *arch, uint64_t address);

/* Opens no file. PD_UNKNOWN if nothing is mapped there. */
static inline pd_name pd_path_at(struct pd_locator *locator, const struct pd_scope *scope,
				 uint64_t address)
{
	const struct pd_page *page = pd_page_cache_slot(&locator->pages, scope->space, address);

	return PD_LIKELY(pd_page_holds(page, scope->space, address))
		       ? page->path
		       : pd_path_slowly(locator, scope, address);
}

/* Opens no file but that of `expected_path`, if that is set. */
static inline struct pd_address_name pd_name_at(struct pd_locator *locator,
						const struct pd_scope *scope, uint64_t address,
						pd_name expected_path)
{
	const struct pd_page *page = pd_page_cache_slot(&locator->pages, scope->space, address);
	pd_name symbol = pd_page_get(page, PD_PAGE_NAMES, address);

	if (PD_UNLIKELY(!pd_page_holds(page, scope->space, address) || !symbol ||
			(expected_path && expected_path != page->path)))
		return pd_name_slowly(locator, scope, address, expected_path);
	return (struct pd_address_name){ page->path, symbol, NULL };
}

/* The rule for unwinding, which lasts as long as the locator. NULL if there is none. */
static inline const struct pd_rule *pd_rule_at(struct pd_locator *locator,
					       const struct pd_scope *scope,
					       const struct pd_arch *arch, uint64_t address)
{
	const struct pd_page *page = pd_page_cache_slot(&locator->pages, scope->space, address);
	uint32_t number = pd_page_get(page, PD_PAGE_RULES, address);

	if (PD_UNLIKELY(!pd_page_holds(page, scope->space, address) || !number))
		return pd_rule_slowly(locator, scope, arch, address);
	return (const struct pd_rule *)locator->rules.keys.items[number - 1].bytes;
}
