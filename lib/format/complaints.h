/*
 * complaints: reports the malformed lines of a text input. Each is a loss, but only the first few
 * are printed.
 */
#pragma once

#include "base/source.h"

/* Reports the line last taken from the source. The caller keeps `count`, which starts at 0. */
void pd_complain(const struct pd_source *source, uint64_t *count, const char *format, ...)
	PD_PRINTF(3);
/* Reports the total, if not all were printed. */
void pd_sum_up_complaints(const struct pd_source *source, uint64_t count);
