/*
 * die_ranges: finds which of many numbered DIEs, or sequences of lines, cover an address. A zeroed
 * struct is empty.
 *
 * Add all the DIEs, call pd_die_ranges_seal, then look up addresses.
 */
#pragma once

#include "base/slim.h"

#define PD_NO_DIE UINT32_MAX

struct pd_die_ranges {
	PD_VEC(struct pd_die_range) added;
	/* Sealing turns those into steps. Each holds up to the start of the next. */
	struct pd_slim starts, numbers; /* the numbers plus one */
	struct pd_slim_count last_found;
};

void pd_die_ranges_add(struct pd_die_ranges *ranges, uint64_t start, uint64_t end, uint32_t number);
void pd_die_ranges_seal(struct pd_die_ranges *ranges);
/* The highest number that covers the address, or PD_NO_DIE. */
uint32_t pd_die_ranges_find(struct pd_die_ranges *ranges, uint64_t address);
void pd_die_ranges_release(struct pd_die_ranges *ranges);

/* What pd_die_ranges_find gives within that step. For the last it is PD_NO_DIE. */
static inline uint32_t pd_die_of_step(const struct pd_die_ranges *ranges, size_t step)
{
	return pd_slim_at(&ranges->numbers, step) - 1;
}
