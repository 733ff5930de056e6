/*
 * function: what a symbol table says of one address.
 */
#pragma once

#include "base/names.h"

/* How many bytes before and after an address a look-up would answer the same for. */
struct pd_valid_range {
	uint32_t back, ahead;
};

/* What a look-up starts from. Each table that it consults narrows it. */
#define PD_VALID_EVERYWHERE ((struct pd_valid_range){ UINT32_MAX, UINT32_MAX })

struct pd_function {
	pd_name name;          /* or PD_UNKNOWN */
	uint32_t offset, size; /* it starts `offset` bytes before the address; size 0: not known */
	struct pd_valid_range valid;
	bool is_checked;
};
