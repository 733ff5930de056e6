/*
 * container: writes the structure of a perf.data: header, events, features, and pd's start and end
 * marks.
 *
 * It writes file layout if the output can seek, else pipe layout, in this machine's byte order. Add
 * the events and features, start, append records (see sideband.h), then finish. Features, names and
 * build-ids are always among the records too, so that a truncated file still has them. The
 * container copies what it is given and borrows the output, which the caller finishes.
 */
#pragma once

#include "base/build_id.h"
#include "base/output.h"
#include "format/perfdata/format.h"

/*
 * Carries a feature that perf would not accept as a record: any feature in file layout, and in pipe
 * layout one that is too large or too new. The value is u32 bit, u32 size of the body, u32 offset
 * of this piece in it, u32 size of this piece, then the piece. Pieces come in order.
 */
#define PD_UPDATE_FEATURE 0x70640010

enum {
	PD_MAX_UPDATE_VALUE = (PD_MAX_RECORD_SIZE & ~7) - 24,
	/* Set in the bitmap while a file grows. Its entry is PD_OPEN_TABLE and the table's size. */
	PD_FEATURE_GROWING = 0,
};

struct pd_container *pd_container_new(struct pd_output *output);
void pd_container_free(struct pd_container *container);
PD_DEFINE_AUTO(pd_container)

/*
 * Call it before the start. Attrs are padded to one size, and truncated to PD_PORTABLE_ATTR_SIZE.
 */
void pd_container_add_event(struct pd_container *container, struct pd_text attr,
			    const uint64_t *ids, size_t id_count, struct pd_text name);
/*
 * At any time, though tracing data and compression must precede the start. A later body replaces
 * an earlier one. The container makes PD_FEATURE_EVENT_DESC and PD_FEATURE_BUILD_ID itself.
 */
void pd_container_add_feature(struct pd_container *container, unsigned bit, struct pd_text body);
/* At any time. `cpumode` is a PERF_RECORD_MISC_ value. An exact repeat is dropped. */
void pd_container_add_build_id(struct pd_container *container, unsigned cpumode,
			       const struct pd_build_id *id, struct pd_text path);

/* Writes all that was added, and the start mark with these PD_START_ flags. */
bool pd_container_start(struct pd_container *container, uint32_t flags);

/* Whole records. Appending them to the output's `buf` and draining it does the same. */
bool pd_container_put(struct pd_container *container, struct pd_text records);
bool pd_container_end_round(struct pd_container *container);
/* Writes a round marker, and leaves the output readable by pd and perf even if nothing follows. */
bool pd_container_checkpoint(struct pd_container *container);

/* Writes the end mark if `is_whole`, and a file's features. */
bool pd_container_finish(struct pd_container *container, bool is_whole);

/* Appends text as feature bodies hold it. */
void pd_put_feature_string(struct pd_buf *body, struct pd_text text);
