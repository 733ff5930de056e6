/*
 * writer: writes the records of a stream as perf.data.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_perfdata_writer_new(const struct pd_writing *writing);
