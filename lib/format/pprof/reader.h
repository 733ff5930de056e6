/*
 * reader: a pprof profile as records. Each of its rows gives a sample for each of its events.
 */
#pragma once

#include "format/format.h"

struct pd_stage *pd_pprof_reader_new(const struct pd_reading *reading);
