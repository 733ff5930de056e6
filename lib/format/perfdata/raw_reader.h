/*
 * raw_reader: reads the raw records of one recording.
 *
 * Kernel records come in time order and in this machine's byte order. Records made by tools come
 * immediately and unchanged. Round markers are consumed here. A record is borrowed until the next
 * call.
 */
#pragma once

#include "format/format.h"
#include "format/perfdata/allowance.h"
#include "format/perfdata/header.h"
#include "format/perfdata/order.h"

/* One file of records. `perf record --threads` writes one for each ring buffer. */
struct pd_strand {
	struct pd_framer framer;
	uint64_t latest;  /* the latest time read so far */
	uint64_t settled; /* `latest` before its last turn; nothing older can follow */
	uint64_t next_tidying;
	size_t tidied;           /* the last time, this much of its mapping had been walked */
	size_t passed;           /* so much of it can be given back at the next stretch */
	uint32_t texts_in_a_row; /* records whose type reads as text */
	bool ended;
};

struct pd_raw_reader {
	struct pd_recording *recording;
	struct pd_layout layout;
	PD_VEC(struct pd_strand) strands; /* the first, borrowed, holds the header */
	struct pd_strand *current;        /* NULL at the end */
	uint64_t turn_end;
	struct pd_order order;
	uint64_t latest_at_marker;
	uint64_t round_start, longest_round; /* in bytes of the input */
	struct pd_crew *crew;
	struct pd_pager pager;
	size_t gathered; /* bytes, since `passed` was last set */
	bool let_go_early, holds_stretch;
	struct pd_allowance allowance; /* as of the last tidying */
	struct pd_buf native;
};

void pd_raw_reader_open(struct pd_raw_reader *raw, struct pd_recording *recording,
			const struct pd_reading *reading);
bool pd_raw_reader_read_on(struct pd_raw_reader *raw, struct pd_bytes *record);
/* Adds samples to a stretch. Returns the record of another kind that ended it, if one did. */
struct pd_bytes pd_raw_reader_gather(struct pd_raw_reader *raw, struct pd_stretch *stretch,
				     size_t size);
/* Call it after the end. Reports what is missing, and leaves the source at whatever follows. */
void pd_raw_reader_close(struct pd_raw_reader *raw);
void pd_raw_reader_release(struct pd_raw_reader *raw);

static inline __attribute__((always_inline)) bool pd_raw_reader_next(struct pd_raw_reader *raw,
								     struct pd_bytes *record)
{
	return pd_order_take(&raw->order, &raw->recording->events, record) ||
	       pd_raw_reader_read_on(raw, record);
}
