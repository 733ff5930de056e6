/*
 * die_ranges: finds which of many numbered DIEs, or sequences of lines, cover an address. A zeroed
 * struct is empty.
 *
 * Add all the DIEs, call pd_die_ranges_seal, then look up addresses.
 */
#pragma once

#include "base/alloc.h"

#define PD_NO_DIE UINT32_MAX

struct pd_die_ranges {
	PD_VEC(struct pd_die_range) added;
	PD_VEC(struct pd_die_step) steps; /* sealing makes them, and frees the others */
};

void pd_die_ranges_add(struct pd_die_ranges *ranges, uint64_t start, uint64_t end, uint32_t number);
void pd_die_ranges_seal(struct pd_die_ranges *ranges);
/* The highest number that covers the address, or PD_NO_DIE. */
uint32_t pd_die_ranges_find(const struct pd_die_ranges *ranges, uint64_t address);
void pd_die_ranges_release(struct pd_die_ranges *ranges);
