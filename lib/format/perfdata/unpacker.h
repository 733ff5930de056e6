/*
 * unpacker: decompresses the compressed records of one file, which together are one zstd stream.
 *
 * With a crew, another thread works ahead of the reader, and can start before the reader has opened
 * the file. The reader gets the same bytes and faults, in the same steps, either way.
 */
#pragma once

#include "base/task.h"
#include "base/text.h"

/* Records of a file, of which the last may be incomplete. */
struct pd_file_records {
	struct pd_text bytes;
	uint64_t offset;
	bool swap;
};

enum pd_packing {
	PD_NOT_PACKED,
	PD_PACKED,
	PD_BADLY_PACKED, /* the compressed data overruns its record */
};

/* Of one whole record. `data` is set if it is PD_PACKED. */
enum pd_packing pd_packing_of(struct pd_text record, bool swap, struct pd_text *data);

struct pd_unpacker *pd_unpacker_new(struct pd_crew *crew);
void pd_unpacker_free(struct pd_unpacker *unpacker);
PD_DEFINE_AUTO(pd_unpacker)

/* Starts anew, on a file that will be read soon. It says nothing of what may be wrong with that. */
void pd_unpacker_start_early(struct pd_unpacker *unpacker, const char *path);
/* Whether the work so far was done on these very bytes, which must be mapped. It then goes on. */
bool pd_unpacker_resume(struct pd_unpacker *unpacker, struct pd_file_records all);
/* Waits for its task, and ends the stream. Call it before the file is unmapped. */
void pd_unpacker_stop(struct pd_unpacker *unpacker);

/*
 * Moves to the next compressed record, which holds `data`. The bytes of the `later` records are
 * empty unless they are mapped. Here and below, `unread` must be less than a record. It is moved to
 * just before the bytes that come next.
 */
void pd_unpacker_enter(struct pd_unpacker *unpacker, struct pd_text data,
		       struct pd_file_records later, struct pd_text *unread);
/* Extends `unread`. False if that record has no more, or else with `fault` set to the reason. */
bool pd_unpacker_next(struct pd_unpacker *unpacker, struct pd_text *unread, const char **fault);
/* After the last record: whether the stream stops inside a block, which then gave nothing. */
bool pd_unpacker_is_cut_short(const struct pd_unpacker *unpacker);
