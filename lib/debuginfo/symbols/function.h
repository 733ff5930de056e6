/*
 * function: what a symbol table says of one address.
 */
#pragma once

#include "base/names.h"

/* How many bytes before and after an address give the same look-up result. */
struct pd_valid_range {
	uint32_t back, ahead;
};

/* The initial range of a look-up. Each table that is consulted narrows it. */
#define PD_VALID_EVERYWHERE ((struct pd_valid_range){ UINT32_MAX, UINT32_MAX })

struct pd_function {
	pd_name name;          /* or PD_UNKNOWN */
	uint32_t offset, size; /* it starts `offset` bytes before the address; size 0: not known */
	struct pd_valid_range valid;
	bool is_checked;
};
