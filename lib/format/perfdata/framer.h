/*
 * framer: splits a sequence of perf.data records into single ones, decompressing where needed.
 *
 * It stops at the first incomplete record, and reports the offset and the cause. Records are
 * borrowed until the next call, unless they are `stable`: those last as long as the source.
 */
#pragma once

#include "base/source.h"
#include "format/perfdata/unpacker.h"

#define PD_TO_THE_END UINT64_MAX

struct pd_bytes {
	struct pd_text text;
	uint64_t offset; /* in the input; of the compressed record, for bytes that were packed */
	bool were_packed;
	bool stable;
	bool is_foreign; /* a tool's record, or one that fits no event */
};

struct pd_framer {
	struct pd_source *source;
	uint64_t end; /* the offset at which the records stop, or PD_TO_THE_END */
	bool swap;
	bool is_ring_file; /* data.N, to which perf writes nothing but records */
	bool is_damaged;
	bool is_at_end; /* of its records, so that what follows can be read whatever the damage */

	struct pd_crew *crew; /* or NULL */
	struct pd_unpacker *unpacker, *own_unpacker;
	struct pd_text unpacked; /* and still unread */
	uint64_t packed_offset;
	bool is_unpacking;
};

static inline struct pd_framer pd_framer_over(struct pd_source *source, uint64_t end, bool swap)
{
	return (struct pd_framer){ .source = source, .end = end, .swap = swap };
}

/* Before the first record: borrows an unpacker that has started early, if that is of use. */
void pd_framer_offer(struct pd_framer *framer, struct pd_unpacker *unpacker);

/* One whole record, in the writer's byte order. False at the end. */
bool pd_framer_next(struct pd_framer *framer, struct pd_bytes *record);

/* For a search ahead: the next record that is no sample. It gives back the pages that it passes. */
bool pd_framer_next_other(struct pd_framer *framer, struct pd_bytes *record);

/* The buffered records, of which the last may be incomplete. Skip the bytes that were used. */
struct pd_bytes pd_framer_peek(const struct pd_framer *framer);
void pd_framer_skip(struct pd_framer *framer, size_t size);
/* All the records that are left in the file itself. Empty unless it is mapped. */
struct pd_file_records pd_framer_mapped_records(const struct pd_framer *framer);

/*
 * Takes the payload that follows the last record but is not counted in its size. It is appended to
 * `kept` unless that is NULL. unpacker.c lists the types of record that may have one.
 */
bool pd_framer_take_payload(struct pd_framer *framer, uint64_t size, struct pd_buf *kept);

void pd_framer_release(struct pd_framer *framer);

/* Reports a loss at an offset of the source. Returns false. */
bool pd_damage_at(const struct pd_source *source, uint64_t offset, const char *format, ...)
	PD_PRINTF(3);
/* Whether the bytes start with perf.data's magic number, or with as much of it as they can hold. */
bool pd_starts_as_perf_data(struct pd_text bytes);
