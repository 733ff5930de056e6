/*
 * split_unit: reads the inlined calls in one unit of split DWARF, version 4 or 5. Its line table is
 * not read here, since that stays in the program.
 */
#pragma once

#include "debuginfo/dwarf/die_ranges.h"
#include "debuginfo/dwarf/split_file.h"

/* What the split unit needs from its skeleton unit in the program. */
struct pd_skeleton {
	uint64_t id;
	uint64_t base_address;
	struct pd_text addresses, ranges; /* .debug_addr and .debug_ranges, from its part on */
};

struct pd_split_call {
	uint32_t outer;      /* a number, or PD_NO_DIE */
	struct pd_text name; /* borrowed from the file; may be empty */
	bool is_mangled;
	uint32_t file, line; /* of the call; the file is a number in the skeleton's line table */
	uint32_t first_line; /* of the callee */
};

/* The calls are numbered from the outside in. The caller frees `all.items`. */
struct pd_split_calls {
	uint32_t first_number;
	struct pd_die_ranges *ranges;    /* receives the calls' ranges */
	struct pd_die_ranges *functions; /* receives each function, numbered by its first line */
	PD_VEC(struct pd_split_call) all;
};

/* False, adding nothing, unless the file has a unit with the skeleton's id. */
bool pd_read_split_calls(const struct pd_split_file *file, const struct pd_skeleton *skeleton,
			 struct pd_split_calls *calls);
