/*
 * reader: the text that perf script prints, as samples that have their names.
 */
#pragma once

#include "format/format.h"

bool pd_starts_as_script(struct pd_text start, bool is_last);
struct pd_stage *pd_script_reader_new(const struct pd_reading *reading);
