#include "debuginfo/dwarf/unit_calls.h"

#include "debuginfo/dwarf/range_lists.h"

enum {
	MAX_NESTING = 512,   /* of DIEs; the calls among deeper ones are passed over */
	MAX_REFERENCES = 16, /* from a call to its function's name */
	MAX_NAME = 1 << 20,  /* many functions could share one long string */
};

static bool is_split(const struct pd_unit *unit)
{
	return unit->file != unit->program;
}

static void set_name(struct pd_dwarf_function *function, const struct pd_unit *unit,
		     struct pd_die_value value, struct pd_keyset *names)
{
	function->name = pd_unit_string_of(unit, value);
	bool is_in_program = function->name.place != PD_IN_UNIT && !is_split(unit) &&
			     !function->is_origin_in_supplement;

	if (is_in_program || !function->name.place)
		return;
	struct pd_text name = pd_unit_may_reread(unit)
				      ? pd_unit_read_string(unit, function->name, MAX_NAME)
				      : PD_TEXT("");

	unit->file->bytes_reread += name.length;
	function->name = (struct pd_dwarf_string){ PD_NO_STRING, 0 };
	if (name.bytes)
		function->name =
			(struct pd_dwarf_string){ PD_IN_KEYSET,
						  pd_keyset_add(names, name.bytes, name.length) };
}

/* False if there is no origin, or it is in another unit, which `function` then notes. */
static bool find_origin(struct pd_dwarf_function *function, const struct pd_unit *unit,
			struct pd_die_value origin, uint64_t *offset)
{
	switch (origin.form) {
	case DW_FORM_ref1 ... DW_FORM_ref_udata:
		*offset = origin.number;
		return true;
	case DW_FORM_ref_addr:
		*offset = origin.number - unit->offset;
		if (*offset < unit->whole.left)
			return true;
		break;
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		function->is_origin_in_supplement = true;
		break;
	default:
		return false;
	}
	if (is_split(unit))
		unit->program->has_unread_dies = true; /* only its own skeleton leads to a unit */
	else
		function->origin = origin.number;
	return false;
}

/* The first mangled name wins, and otherwise the first plain one. */
static void learn(struct pd_dwarf_function *function, const struct pd_unit *unit, struct pd_die die,
		  struct pd_keyset *names)
{
	uint64_t offset;

	for (unsigned followed = 0; followed < MAX_REFERENCES; followed++) {
		if (die.linkage_name.form && !function->is_mangled) {
			set_name(function, unit, die.linkage_name, names);
			function->is_mangled = true;
		} else if (die.name.form && !function->name.place) {
			set_name(function, unit, die.name, names);
		}
		if (die.first_line.form && !function->has_first_line) {
			function->first_line = die.first_line.number;
			function->has_first_line = true;
		}
		if ((function->is_mangled && function->has_first_line) ||
		    !find_origin(function, unit, die.origin, &offset) ||
		    !pd_unit_die_at(unit, offset, &die))
			return;
	}
}

void pd_dwarf_function_complete(struct pd_dwarf_function *function, struct pd_unit_list *program,
				struct pd_unit_list *supplement, struct pd_keyset *names)
{
	for (unsigned followed = 0; function->origin; followed++) {
		uint64_t offset = function->origin;
		const struct pd_unit *unit = pd_unit_list_containing(
			function->is_origin_in_supplement ? supplement : program, offset);
		struct pd_die die;

		function->origin = 0;
		if (unit && followed < MAX_REFERENCES &&
		    pd_unit_die_at(unit, offset - unit->offset, &die))
			learn(function, unit, die, names);
	}
}

const char *pd_dwarf_function_name(const struct pd_dwarf_function *function,
				   struct pd_dwarf_file *program, const struct pd_keyset *names)
{
	if (function->name.place == PD_IN_KEYSET)
		return names->keys.items[function->name.offset].bytes;
	return pd_dwarf_read_string(program, function->name, MAX_NAME).bytes ?: "";
}

/* These two are in a form that takes few bits. */
struct found_call {
	uint32_t outer_distance; /* back from its own number; 0 if there is no outer call */
	uint32_t callee, file, line;
};

struct found_function {
	uint64_t name, origin;
	uint32_t first_line, traits;
};

enum trait {
	IS_ORIGIN_IN_SUPPLEMENT = 1,
	IS_MANGLED = 2,
	HAS_FIRST_LINE = 4,
	PLACE_OF_NAME = 8, /* times that */
};

static struct found_function to_store(struct pd_dwarf_function function)
{
	return (struct found_function){ function.name.offset, function.origin, function.first_line,
					function.is_origin_in_supplement * IS_ORIGIN_IN_SUPPLEMENT +
						function.is_mangled * IS_MANGLED +
						function.has_first_line * HAS_FIRST_LINE +
						function.name.place * PLACE_OF_NAME };
}

struct pd_dwarf_function pd_unit_function_numbered(const struct pd_unit_calls *calls,
						   uint32_t number)
{
	unsigned traits = pd_slim_at(&calls->traits, number);

	return (struct pd_dwarf_function){
		.name = { traits / PLACE_OF_NAME, pd_slim_at(&calls->names, number) },
		.first_line = pd_slim_at(&calls->first_lines, number),
		.origin = pd_slim_at(&calls->origins, number),
		.is_origin_in_supplement = traits & IS_ORIGIN_IN_SUPPLEMENT,
		.is_mangled = traits & IS_MANGLED,
		.has_first_line = traits & HAS_FIRST_LINE,
	};
}

struct pd_unit_call pd_unit_call_numbered(const struct pd_unit_calls *calls, uint32_t number)
{
	uint32_t distance = pd_slim_at(&calls->outer_distances, number);

	return (struct pd_unit_call){ distance ? number - distance : PD_NO_DIE,
				      pd_slim_at(&calls->callees, number),
				      { pd_slim_at(&calls->files, number),
					pd_slim_at(&calls->lines, number) } };
}

struct walk {
	struct pd_unit_calls *found;
	const struct pd_unit *unit;
	struct pd_keyset *names;
	PD_VEC(struct found_call) calls;
	PD_VEC(struct found_function) functions;
	struct pd_map callees; /* by their origin: a number, plus one */
	uint32_t calls_needed; /* up to the last that has code */
};

struct scope {
	uint32_t call;
	uint32_t calls_open; /* up to the innermost around it, even outside its function */
	bool is_discarded;
};

static uint32_t add_function(struct walk *walk, const struct pd_die *die)
{
	struct pd_dwarf_function function = { 0 };

	learn(&function, walk->unit, *die, walk->names);
	PD_PUSH(walk->functions, to_store(function));
	return walk->functions.count - 1;
}

static uint32_t callee_of(struct walk *walk, const struct pd_die *call)
{
	uint64_t key = call->origin.number << 16 ^ call->origin.form;

	if (call->name.form || call->linkage_name.form || call->first_line.form)
		return add_function(walk, call);
	uint64_t known = pd_map_get(&walk->callees, key);

	if (!known)
		pd_map_set(&walk->callees, key, known = add_function(walk, call) + 1);
	return known - 1;
}

/* Many calls have no code left. Unless one within it has, the next call reuses its number. */
static struct scope enter_call(struct walk *walk, const struct pd_die *die, struct scope outer)
{
	uint32_t number = PD_MAX(walk->calls_needed, outer.calls_open);
	struct found_call call = { outer.call == PD_NO_DIE ? 0 : number - outer.call,
				   callee_of(walk, die), die->call_file.number,
				   die->call_line.number };

	walk->calls.count = number;
	PD_PUSH(walk->calls, call);
	if (pd_add_ranges_of_die(&walk->found->call_ranges, walk->unit, die, number))
		walk->calls_needed = number + 1;
	return (struct scope){ .call = number, .calls_open = number + 1 };
}

/* Of a function that the linker threw away, the calls keep their offsets as addresses. */
static struct scope enter_function(struct walk *walk, const struct pd_die *die, struct scope outer)
{
	bool has_code = pd_add_ranges_of_die(&walk->found->function_ranges, walk->unit, die,
					     walk->functions.count);

	if (has_code)
		add_function(walk, die);
	return (struct scope){ PD_NO_DIE, outer.calls_open, .is_discarded = !has_code };
}

/* Takes a DIE's values, and returns the scope of its children. */
PD_INLINE struct scope take_die(struct walk *walk, const struct pd_abbreviation *abbreviation,
				struct pd_cursor *cursor, struct scope scope)
{
	bool is_function = abbreviation->tag == DW_TAG_subprogram;
	bool has_code = is_function && abbreviation->has_addresses;
	bool is_call = abbreviation->tag == DW_TAG_inlined_subroutine && !scope.is_discarded;
	struct pd_die die;

	if (!has_code && !is_call && abbreviation->size != PD_SIZE_VARIES) {
		pd_take(cursor, abbreviation->size);
	} else {
		struct pd_cursor values = *cursor; /* so that `cursor` can stay in registers */

		pd_unit_take_values(walk->unit, abbreviation, &values, &die);
		*cursor = values;
		if (has_code && !cursor->overrun)
			return enter_function(walk, &die, scope);
		if (is_call && !cursor->overrun)
			return enter_call(walk, &die, scope);
	}
	return is_function ? (struct scope){ PD_NO_DIE, .calls_open = scope.calls_open } : scope;
}

/* False if it may have missed a call. */
static bool walk_unit(struct walk *walk)
{
	const struct scope too_deep = { PD_NO_DIE, .is_discarded = true };
	bool is_whole = true;
	struct scope scopes[MAX_NESTING] = { { .call = PD_NO_DIE } };
	struct pd_cursor cursor = walk->unit->children;

	for (size_t depth = walk->unit->top.has_children; depth && cursor.left;) {
		uint64_t code = pd_take_varint(&cursor);

		if (!code) {
			depth--;
			continue;
		}
		const struct pd_abbreviation *abbreviation =
			pd_abbreviation_of(walk->unit->abbreviations, code);

		if (!abbreviation)
			return false;
		is_whole &= depth <= MAX_NESTING;
		struct scope inner = take_die(walk, abbreviation, &cursor,
					      depth <= MAX_NESTING ? scopes[depth - 1] : too_deep);

		if (depth < MAX_NESTING)
			scopes[depth] = inner;
		depth += abbreviation->has_children;
	}
	return is_whole && !cursor.overrun;
}

void pd_unit_calls_read(struct pd_unit_calls *calls, const struct pd_unit *unit,
			struct pd_keyset *names)
{
	struct walk walk = { calls, unit, .names = names };

	if (!walk_unit(&walk))
		unit->program->has_unread_dies = true;
	pd_map_release(&walk.callees);
	pd_die_ranges_seal(&calls->call_ranges);
	pd_die_ranges_seal(&calls->function_ranges);
	calls->outer_distances = PD_SLIM(walk.calls, outer_distance);
	calls->callees = PD_SLIM(walk.calls, callee);
	calls->files = PD_SLIM(walk.calls, file);
	calls->lines = PD_SLIM(walk.calls, line);
	calls->names = PD_SLIM(walk.functions, name);
	calls->origins = PD_SLIM(walk.functions, origin);
	calls->first_lines = PD_SLIM(walk.functions, first_line);
	calls->traits = PD_SLIM(walk.functions, traits);
	free(walk.calls.items);
	free(walk.functions.items);
}

void pd_unit_calls_free(struct pd_unit_calls *calls)
{
	pd_slim_release(&calls->outer_distances);
	pd_slim_release(&calls->callees);
	pd_slim_release(&calls->files);
	pd_slim_release(&calls->lines);
	pd_slim_release(&calls->names);
	pd_slim_release(&calls->origins);
	pd_slim_release(&calls->first_lines);
	pd_slim_release(&calls->traits);
	pd_die_ranges_release(&calls->call_ranges);
	pd_die_ranges_release(&calls->function_ranges);
	free(calls);
}
