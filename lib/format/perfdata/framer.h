/*
 * framer: cuts one run of perf.data records out of its source, unpacking compressed ones.
 *
 * It stops, saying why and where, at the first record that is not whole. Records are borrowed
 * until the next call, unless they are `stable`: those last as long as the source.
 */
#pragma once

#include "base/source.h"

#define PD_TO_THE_END UINT64_MAX

struct pd_bytes {
	struct pd_text text;
	uint64_t offset; /* in the input; of the compressed record, for bytes that were packed */
	bool were_packed;
	bool stable;
	bool is_foreign; /* to the raw reader: a tool's record, or one that no event can explain */
};

struct pd_framer {
	struct pd_source *source;
	uint64_t end; /* the offset at which the records stop, or PD_TO_THE_END */
	bool swap;
	bool is_ring_file; /* data.N, to which perf writes nothing but records */
	bool is_damaged;

	struct pd_decompressor *decompressor;
	struct pd_buf unpacked;
	size_t unpacked_used;
	uint64_t packed_offset;
	bool is_unpacking;
};

static inline struct pd_framer pd_framer_over(struct pd_source *source, uint64_t end, bool swap)
{
	return (struct pd_framer){ .source = source, .end = end, .swap = swap };
}

/* One whole record, in the writer's byte order. False at the end. */
bool pd_framer_next(struct pd_framer *framer, struct pd_bytes *record);

/* The records at hand, of which the last may not be whole. Say how much was used. */
struct pd_bytes pd_framer_peek(const struct pd_framer *framer);
void pd_framer_skip(struct pd_framer *framer, size_t size);

/* The bytes that follow the last record outside its size. Appended to `kept` unless it is NULL. */
bool pd_framer_take_payload(struct pd_framer *framer, uint64_t size, struct pd_buf *kept);

void pd_framer_release(struct pd_framer *framer);

/* Says a loss at an offset of the source. Returns false. */
bool pd_damage_at(const struct pd_source *source, uint64_t offset, const char *format, ...)
	PD_PRINTF(3);
/* Whether the bytes start as perf.data does, as far as they go. */
bool pd_starts_as_perf_data(struct pd_text bytes);
