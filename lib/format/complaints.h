/*
 * complaints: the malformed lines of a text input. Each is a loss; the first few are named.
 */
#pragma once

#include "base/source.h"

/* Of the line last taken from the source. `count` is the caller's, and starts at 0. */
void pd_complain(const struct pd_source *source, uint64_t *count, const char *format, ...)
	PD_PRINTF(3);
/* Gives their number, if not all were named. */
void pd_sum_up_complaints(const struct pd_source *source, uint64_t count);
