/*
 * reader: reads the records of one input in pd's line format.
 *
 * It gives PD_START first, whether or not the input has a #pd line, and a PD_END for each PD_START
 * unless the input was truncated or malformed.
 */
#pragma once

#include "format/format.h"

struct pd_stage *pd_lines_reader_new(const struct pd_reading *reading);
bool pd_starts_as_lines(struct pd_text start, bool is_last);
