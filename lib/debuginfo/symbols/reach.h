/*
 * reach: how many bytes before and after an address a look-up would answer the same for.
 */
#pragma once

#include <stdint.h>

struct pd_reach {
	uint32_t back, ahead;
};

/* What a look-up starts from. Each table that it consults narrows it. */
#define PD_ANY_REACH ((struct pd_reach){ UINT32_MAX, UINT32_MAX })
