/*
 * carried: stores a sample's resolved names next to it in perf.data.
 *
 * A message precedes its sample in one or more PD_UPDATE_CARRIED records, each a length and that
 * many bytes. All numbers are LEB128. The message is:
 *
 *   flags, a check on the sample's time and address, [count], comm, path, symbol, srcline,
 *   the stack's depth, how many frames it shares with the last, and the other frames, root first.
 *
 * A name is its place in a list, from 1, or 0, a length and the text, which join the list. A frame
 * is its place in another list, or 0, an address, a symbol, a path and 2 * mode + inlined.
 *
 * The frames' source lines, if they have any, follow in PD_UPDATE_FRAME_LINES records: the check,
 * how many lines the stack shares with the last such message, and a name for each of the others.
 * These names have a list of their own. A zeroed reader or writer is empty.
 */
#pragma once

#include "base/cursor.h"
#include "model/record.h"

#define PD_UPDATE_FRAME_LINES 0x70640018

/* Helpers that all kinds of message about a sample share. */
uint64_t pd_carried_check(const struct pd_record *record);
void pd_put_pieces(struct pd_buf *out, uint64_t kind, struct pd_text message);
bool pd_take_piece(struct pd_buf *message, struct pd_cursor value);

typedef PD_VEC(struct pd_frame) pd_frame_list;

struct pd_carried_writer {
	PD_VEC(uint32_t) places; /* by name */
	uint32_t name_count, sweeps;
	struct pd_keyset frames;
	pd_frame_list last;
	struct pd_buf message;
	struct pd_carried_writer *lines; /* made when first needed */
};

/* Appends the records that go before this sample. */
void pd_carried_put(struct pd_carried_writer *writer, struct pd_buf *out,
		    const struct pd_names *names, const struct pd_record *record);
void pd_carried_writer_release(struct pd_carried_writer *writer);

struct pd_carried_reader {
	struct pd_buf message; /* not empty while one waits for its sample */
	PD_VEC(pd_name) names;
	PD_VEC(struct pd_passing_entry) passing; /* those of them that a sweep may free */
	struct pd_arena passing_texts;
	uint32_t sweeps;
	pd_frame_list frames, last;
	bool is_out_of_step;
	struct pd_carried_reader *lines; /* made when first needed */
};

bool pd_carried_take_piece(struct pd_carried_reader *reader, struct pd_cursor value);
bool pd_carried_take_piece_of_lines(struct pd_carried_reader *reader, struct pd_cursor value);
/*
 * Applies the pending message to a sample, which borrows its frames until the next call. Returns
 * false if it is malformed or belongs to another sample. All later messages are then ignored.
 */
bool pd_carried_apply(struct pd_carried_reader *reader, struct pd_names *names,
		      struct pd_record *record);
void pd_carried_reader_release(struct pd_carried_reader *reader);
