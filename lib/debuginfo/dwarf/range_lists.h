/*
 * range_lists: the addresses that a DIE covers, in any of the ways that DWARF has to give them.
 */
#pragma once

#include "debuginfo/dwarf/die_ranges.h"
#include "debuginfo/dwarf/unit.h"

/* Adds them under that number. False if there are none, as when the linker threw the code away. */
bool pd_add_ranges_of_die(struct pd_die_ranges *ranges, const struct pd_unit *unit,
			  const struct pd_die *die, uint32_t number);
