/*
 * compressor: packs records as perf record -z does, into one zstd stream for each file.
 */
#pragma once

#include "format/perfdata/container.h"

#include <zstd.h>

enum {
	PD_BATCH_SIZE = 256 << 10 /* worth packing at once */
};

/* Before the container starts. Makes the context if it is NULL; the caller frees it. */
void pd_start_compressing(ZSTD_CCtx **context, int level, struct pd_container *container);
/* Empties a batch of whole records into compressed ones. */
void pd_compress(ZSTD_CCtx *context, struct pd_buf *batch, struct pd_buf *records);
