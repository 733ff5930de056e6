/*
 * kcore: reads the kernel's code as it ran, from /proc/kcore or the copy in a --kcore directory.
 */
#pragma once

#include "debuginfo/symbols/image.h"

/* Where to read the code from. It stays valid after the input has ended. */
struct pd_kcore {
	pd_name path; /* PD_NONE: nowhere */
	/*
	 * For the running kernel: a symbol and its recorded address, to check that it is the same
	 * kernel.
	 */
	pd_name anchor;
	uint64_t anchor_address;
};

struct pd_kcore pd_kcore_of(struct pd_symbols *symbols, const struct pd_origin *origin);
/* Appends `size` bytes from a run-time address, or nothing if any are unavailable. */
bool pd_read_kcore(const struct pd_kcore *kcore, struct pd_symbols *symbols, uint64_t address,
		   size_t size, struct pd_buf *out);
