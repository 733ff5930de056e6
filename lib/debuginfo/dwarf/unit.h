/*
 * unit: reads the DIEs of one unit of DWARF 2 to 5, in a program, a supplement or a split file.
 * It borrows the unit's bytes and its file, and lasts until the next unit of that file is opened.
 *
 * libdw would need all of .debug_info in memory, and takes several times as long to walk it.
 */
#pragma once

#include "debuginfo/dwarf/dwarf_file.h"

#include <limits.h>

struct pd_die_value {
	uint64_t form; /* 0: the DIE has no such attribute */
	uint64_t number;
};

/* The attributes that pd has a use for. */
struct pd_die {
	struct pd_die_value low_pc, high_pc, ranges;
	struct pd_die_value name, linkage_name, origin, first_line, call_file, call_line;
};

/* Those that only a unit's first DIE has. */
struct pd_top_die {
	struct pd_die die;
	struct pd_die_value line_table, folder, split_name, split_id;
	struct pd_die_value addresses, string_offsets, range_lists, split_ranges;
	unsigned tag;
	bool has_children;
};

struct pd_unit {
	struct pd_dwarf_file *file;
	uint64_t offset;        /* in its section, or in its share of a package's */
	struct pd_cursor whole; /* with its header */
	struct pd_cursor children;
	struct pd_top_die top;

	unsigned version;
	struct pd_form_sizes sizes;
	const struct pd_abbreviation_table *abbreviations;

	/* A split unit has its addresses, and its ranges before DWARF 5, in the program. */
	struct pd_dwarf_file *program;
	uint64_t base_address;
	struct pd_unit_tables {
		uint64_t abbreviations, addresses, string_offsets, ranges, range_lists;
	} starts;               /* of its share of each section */
	uint64_t range_offsets; /* where DW_FORM_rnglistx looks */
};

/* False if the header or the first DIE is unreadable, or is not all in `bytes`. */
bool pd_unit_open(struct pd_unit *unit, struct pd_dwarf_file *file, uint64_t offset,
		  struct pd_text bytes);
/* The same, and false unless it is the skeleton's. `starts` are all 0 unless it is in a package. */
bool pd_unit_open_split(struct pd_unit *unit, struct pd_dwarf_file *file, uint64_t offset,
			struct pd_text bytes, struct pd_unit_tables starts,
			const struct pd_unit *skeleton);

/* Takes the values that follow a DIE's code. */
void pd_unit_take_values(const struct pd_unit *unit, const struct pd_abbreviation *abbreviation,
			 struct pd_cursor *cursor, struct pd_die *die);
/* False once the file's `bytes_reread` are far more than it holds. */
bool pd_unit_may_reread(const struct pd_unit *unit);
/* Follows a reference. `offset` is from the start of the unit. */
bool pd_unit_die_at(const struct pd_unit *unit, uint64_t offset, struct pd_die *die);

/* An entry of .debug_addr, or 0 if there is none. */
uint64_t pd_unit_indexed_address(const struct pd_unit *unit, uint64_t index);
/* False if the value is of another kind. */
bool pd_unit_address(const struct pd_unit *unit, struct pd_die_value value, uint64_t *address);
struct pd_dwarf_string pd_unit_string_of(const struct pd_unit *unit, struct pd_die_value value);
/* Like pd_dwarf_read_string, and for one that is in the unit too. */
struct pd_text pd_unit_read_string(const struct pd_unit *unit, struct pd_dwarf_string string,
				   size_t limit);

/* Empty if it is missing, or too long for a path. */
static inline struct pd_text pd_unit_path(const struct pd_unit *unit, struct pd_die_value value)
{
	struct pd_text path = pd_unit_read_string(unit, pd_unit_string_of(unit, value), PATH_MAX);

	return path.bytes ? path : PD_TEXT("");
}
