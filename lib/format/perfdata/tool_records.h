/*
 * tool_records: parses the records that tools such as perf and pd add, into a recording.
 */
#pragma once

#include "format/perfdata/framer.h"
#include "format/perfdata/recording.h"

/* Any record but the kernel's, as it was written. `framer` is the one that gave it. */
void pd_take_tool_record(struct pd_recording *recording, struct pd_framer *framer,
			 const struct pd_bytes *record);
