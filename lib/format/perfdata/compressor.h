/*
 * compressor: compresses records as perf record -z does, into one zstd stream for each file.
 */
#pragma once

#include "format/perfdata/container.h"

#include <zstd.h>

enum {
	PD_BATCH_SIZE = 256 << 10 /* worth packing at once */
};

/* Call it before the container starts. Creates the context if it is NULL. The caller frees it. */
void pd_start_compressing(ZSTD_CCtx **context, int level, struct pd_container *container);
/* Compresses a batch of whole records into `records`, and empties the batch. */
void pd_compress(ZSTD_CCtx *context, struct pd_buf *batch, struct pd_buf *records);
