/*
 * reader: the records of a perf.data, in time order, and of any that were joined on with cat.
 */
#pragma once

#include "format/format.h"

struct pd_stage *pd_perfdata_reader_new(const struct pd_reading *reading);
