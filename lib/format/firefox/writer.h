/*
 * writer: writes a time line for the Firefox Profiler. It keeps the whole stream in memory.
 */
#pragma once

#include "format/format.h"

struct pd_sink *pd_firefox_writer_new(const struct pd_writing *writing);
