/*
 * decompressor: decompresses a gzip or zstd stream incrementally. It may have many members.
 */
#pragma once

#include "base/buf.h"

/* The output is limited to PD_EXPANSION_ALLOWANCE plus this many times the input's size. */
#define PD_MAX_EXPANSION 10000
#define PD_EXPANSION_ALLOWANCE (UINT64_C(256) << 20)

enum pd_compression {
	PD_PLAIN,
	PD_GZIP,
	PD_ZSTD,
};

/* Detects the compression from the first four bytes. */
enum pd_compression pd_compression_of(struct pd_text start);

struct pd_decompressor *pd_decompressor_new(enum pd_compression compression);
void pd_decompressor_free(struct pd_decompressor *decompressor);
/* For another zstd stream. It keeps its memory, unless that is much. */
void pd_decompressor_reset(struct pd_decompressor *decompressor);

/* Copies more input in. Call it when pd_decompress has given nothing. */
void pd_decompressor_feed(struct pd_decompressor *decompressor, struct pd_text input);
/* Appends up to `most` bytes, none if it needs input. Returns NULL, or why it cannot go on. */
const char *pd_decompress(struct pd_decompressor *decompressor, struct pd_buf *out, size_t most);
/* Whether the input so far ends exactly at the end of a member. */
bool pd_decompressor_is_whole(const struct pd_decompressor *decompressor);
/* The same, or where the writer of a zstd stream could have flushed it: no input is held back. */
bool pd_decompressor_is_flushed(const struct pd_decompressor *decompressor);
