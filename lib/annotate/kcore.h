/*
 * kcore: the kernel's code as it ran, from /proc/kcore or the copy in a --kcore directory.
 */
#pragma once

#include "debuginfo/symbols/image.h"

/* Where to look. It outlives the input. */
struct pd_kcore {
	pd_name path; /* PD_NONE: nowhere */
	/* For the running kernel: a symbol, and where it must be for this to be the recorded code.
	 */
	pd_name anchor;
	uint64_t anchor_address;
};

struct pd_kcore pd_kcore_of(struct pd_symbols *symbols, const struct pd_origin *origin);
/* Appends all the bytes at a run-time address, or none. */
bool pd_read_kcore(const struct pd_kcore *kcore, struct pd_symbols *symbols, uint64_t address,
		   size_t size, struct pd_buf *out);
