/*
 * packer: compresses records into perf's compressed records, as one zstd stream for each file.
 *
 * Append whole records to `batch`, and flush it before anything else goes to the container.
 */
#pragma once

#include "format/perfdata/container.h"

enum {
	PD_BATCH_SIZE = 256 << 10 /* flush once the batch has this much */
};

/* All zeros is one that has not begun. */
struct pd_packer {
	struct pd_buf batch;
	struct ZSTD_CCtx_s *stream;
};

/* Starts on a new file. The container must not have started. */
void pd_packer_begin(struct pd_packer *packer, struct pd_container *container, int level);
/* Appends all that is needed to read the batch back, and empties it. */
void pd_packer_flush(struct pd_packer *packer, struct pd_buf *records);
void pd_packer_release(struct pd_packer *packer);
