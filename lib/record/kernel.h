/*
 * kernel: where the running kernel's code lies: its own, its modules', and what it generates.
 */
#pragma once

#include "base/map.h"
#include "format/perfdata/container.h"
#include "record/copy_queue.h"
#include "record/procfs.h"

/* All zeros is a kernel that is not recorded. */
struct pd_kernel {
	struct pd_mmap_fields text; /* with no path if it is not recorded */
	bool is_hit, is_copied;
	struct pd_map generated; /* an address to a copy of the KSYMBOL record that announced it */
};

/* Warns if its addresses are hidden. */
void pd_kernel_locate(struct pd_kernel *kernel, struct pd_diag *diag);
void pd_kernel_release(struct pd_kernel *kernel);

/* Takes in a KSYMBOL record, less its trailer. */
void pd_kernel_note_symbol(struct pd_kernel *kernel, struct pd_text record);
/* Has its symbol table copied, once it is hit. `copies` may be NULL. */
void pd_kernel_copy_symbols(struct pd_kernel *kernel, struct pd_copy_queue *copies);
/* Appends the records that describe it now, and lists its build-ids in the container. */
void pd_kernel_describe(const struct pd_kernel *kernel, uint64_t sample_type,
			struct pd_container *container, struct pd_buf *records);
