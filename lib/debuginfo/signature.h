/*
 * signature: removes the pointer authentication bits from an AArch64 return address.
 */
#pragma once

#include "debuginfo/locator.h"

/*
 * AArch64 signs return addresses in their unused high bits. How many those are depends on the
 * kernel, and is not recorded.
 */
static inline uint64_t pd_without_signature(struct pd_locator *locator,
					    const struct pd_scope *scope, uint64_t address)
{
	static const uint8_t address_bits[] = { 52, 48, 47, 42, 39 };

	for (size_t i = 0; i < PD_COUNT(address_bits); i++) {
		uint64_t bare = address & ((UINT64_C(1) << address_bits[i]) - 1);

		if (pd_path_at(locator, scope, bare - 1) != PD_UNKNOWN)
			return bare;
	}
	return address;
}
