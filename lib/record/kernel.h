/*
 * kernel: records where the running kernel's code is, including modules and generated code.
 */
#pragma once

#include "base/map.h"
#include "format/perfdata/container.h"
#include "record/copy_queue.h"
#include "record/procfs.h"

/* A zeroed struct means that the kernel is not recorded. */
struct pd_kernel {
	struct pd_mmap_fields text; /* with no path if it is not recorded */
	bool is_hit, is_copied;
	struct pd_map generated; /* an address to a copy of the KSYMBOL record that announced it */
};

/* Warns if its addresses are hidden. */
void pd_kernel_locate(struct pd_kernel *kernel, struct pd_diag *diag);
void pd_kernel_release(struct pd_kernel *kernel);

/* Processes a KSYMBOL record, without its trailer. */
void pd_kernel_note_symbol(struct pd_kernel *kernel, struct pd_text record);
/*
 * Queues a copy of the kernel's symbol table, once the kernel has been hit. `copies` may be NULL.
 */
void pd_kernel_copy_symbols(struct pd_kernel *kernel, struct pd_copy_queue *copies);
/* Appends the records that describe it now, and lists its build-ids in the container. */
void pd_kernel_describe(const struct pd_kernel *kernel, uint64_t sample_type,
			struct pd_container *container, struct pd_buf *records);
