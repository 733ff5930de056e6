/*
 * copier: writes records that came from perf.data, as the bytes that they were where it can.
 *
 * All zeros, with `file` and `drops_copied_stacks` set, is ready for the PD_START record.
 */
#pragma once

#include "format/perfdata/recording.h"
#include "format/repack/data_file.h"

struct pd_copier {
	struct pd_data_file *file;
	const struct pd_recording *recording;
	size_t event_count;
	uint64_t copied_features;
	bool drops_copied_stacks;
	struct pd_map counter_values; /* as written so far */
};

bool pd_copier_put(struct pd_copier *copier, const struct pd_record *record);
void pd_copier_release(struct pd_copier *copier);
