/*
 * tool_records: takes the records that tools make, ours among them, into a recording.
 *
 * All zeros, with `recording` set, is ready.
 */
#pragma once

#include "format/perfdata/carried.h"
#include "format/perfdata/framer.h"
#include "format/perfdata/recording.h"

struct pd_tool_records {
	struct pd_recording *recording;
	struct pd_carried_reader carried;
	struct pd_buf pieces; /* of the feature being put together */
	bool has_counts;
	uint64_t hardware_trace_bytes;
	uint64_t unknown_count, first_unknown_offset;
	uint32_t first_unknown_type;
};

/* Any record but the kernel's, as it was written. `framer` is the one that gave it. */
void pd_tool_records_take(struct pd_tool_records *tools, struct pd_framer *framer,
			  const struct pd_bytes *record);
/* Says what was skipped. */
void pd_tool_records_finish(const struct pd_tool_records *tools);
void pd_tool_records_release(struct pd_tool_records *tools);
