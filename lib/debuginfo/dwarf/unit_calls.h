/*
 * unit_calls: the functions of one unit and the calls that were inlined into them. They outlive the
 * unit's bytes. Make it with PD_NEW.
 */
#pragma once

#include "base/keyset.h"
#include "debuginfo/dwarf/die_ranges.h"
#include "debuginfo/dwarf/line_table.h"
#include "debuginfo/dwarf/unit_list.h"

/* What a DIE, and those that it refers to, say of a function. Complete it before use. */
struct pd_dwarf_function {
	struct pd_dwarf_string name;
	uint32_t first_line;
	uint64_t origin; /* the offset of a DIE in another unit, which is still to be read; or 0 */
	bool is_origin_in_supplement;
	bool is_mangled, has_first_line;
};

struct pd_unit_call {
	uint32_t outer;           /* a call, or PD_NO_DIE */
	uint32_t callee;          /* a function */
	struct pd_file_line site; /* in the line table of the unit, or of its skeleton */
};

/* The calls are numbered from the outside in, so the innermost at an address has the highest. */
struct pd_unit_calls {
	struct pd_slim outer_distances, callees, files, lines; /* of the calls */
	struct pd_slim names, first_lines, origins, traits;    /* of the functions */
	struct pd_die_ranges call_ranges, function_ranges;
};

/* A name that is not in the program's sections of strings is copied to `names`. */
void pd_unit_calls_read(struct pd_unit_calls *calls, const struct pd_unit *unit,
			struct pd_keyset *names);
void pd_unit_calls_free(struct pd_unit_calls *calls);
PD_DEFINE_AUTO(pd_unit_calls)

struct pd_unit_call pd_unit_call_numbered(const struct pd_unit_calls *calls, uint32_t number);
struct pd_dwarf_function pd_unit_function_numbered(const struct pd_unit_calls *calls,
						   uint32_t number);

/* Follows its references into other units. */
void pd_dwarf_function_complete(struct pd_dwarf_function *function, struct pd_unit_list *program,
				struct pd_unit_list *supplement, struct pd_keyset *names);
/* "" if it has none. Borrowed until the next string of the program is read. */
const char *pd_dwarf_function_name(const struct pd_dwarf_function *function,
				   struct pd_dwarf_file *program, const struct pd_keyset *names);
